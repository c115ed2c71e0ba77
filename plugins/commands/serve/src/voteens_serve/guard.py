"""What every request must pass before it reaches a route: who may ask, and how much."""

import asyncio
import base64
import hmac
import re
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import attrs
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from voteens import VoteensError
from voteens_serve.refusal import RefusalError

TOKEN_VARIABLE = "VOTEENS_TOKEN"

_TOKEN = re.compile(r"[!-~]{16,}")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:]+))(?::\d+)?")
# Label Studio shows its user the status of a refusal and not the reason, so the log has to.
_UNSHOWN = ("/setup", "/predict")
_ALWAYS = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
_OWN_FILES_ONLY = b"default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_AND_INLINE_CODE = _OWN_FILES_ONLY.replace(b"'self'", b"'self' 'unsafe-inline'", 1)


@attrs.frozen
class Rules:
    host: str
    """As the user typed it."""
    address: str
    """What the socket is bound to."""
    token: str = attrs.field(repr=False)
    body_bytes: int
    queue: int
    body_seconds: float = 60
    """A client that stalls would otherwise keep its place in the queue for good."""

    def __attrs_post_init__(self) -> None:
        make_one = f"export {TOKEN_VARIABLE}=$(python -c 'import secrets; print(secrets.token_urlsafe())')"
        if not (self.token or _is_loopback(self.address)):
            raise VoteensError(f"other machines can reach {self.address}, so it needs a token. Make one: {make_one}")
        if self.token and not _TOKEN.fullmatch(self.token):
            raise VoteensError(f"{TOKEN_VARIABLE} needs 16 or more ASCII characters and no space. Make one: {make_one}")


class Guard:
    """ASGI middleware. It also answers for any error inside, whose own message might quote a text."""

    def __init__(self, app: ASGIApp, rules: Rules, log: Callable[[str], None]) -> None:
        self._app, self._rules, self._log = app, rules, log
        self._is_local, self._in_hand = _is_loopback(rules.address), 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        policy = _AND_INLINE_CODE if scope["path"] == "/docs" else _OWN_FILES_ONLY

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_ALWAYS, (b"content-security-policy", policy)]
            await send(message)

        try:
            self._check_caller(Headers(scope=scope), needs_token=scope["path"] != "/health")
            return await (self._queued if scope["method"] == "POST" else self._app)(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None
        except RefusalError as error:
            refusal = error
        except Exception as error:
            refusal = RefusalError(500, f"the server failed with a {type(error).__name__}.")
        if refusal.status >= 500 or scope["path"] in _UNSHOWN:
            self._log(f"a request got {refusal.status}: {refusal.reason}")
        return await refusal.response()(scope, receive, send_with_headers)

    def _check_caller(self, headers: Headers, *, needs_token: bool) -> None:
        host = headers.get("host", "").lower()
        # A web page can point a name of its own at 127.0.0.1, and its visitor's browser then sends that name.
        if self._is_local and not self._names_this_machine(host):
            raise RefusalError(403, "the Host header names another machine. Use 127.0.0.1 or localhost.")
        origin = headers.get("origin", f"http://{host}").lower()
        if origin.partition("://")[2] != host and headers.get("sec-fetch-site") != "same-origin":
            raise RefusalError(403, "pages of other sites may not call this server.")
        if needs_token and (token := self._rules.token) and not hmac.compare_digest(_token_in(headers), token.encode()):
            reason = "send the server's token, as `Authorization: Bearer TOKEN` or as the password of any user name."
            raise RefusalError(401, reason, {"WWW-Authenticate": 'Basic realm="voteens"'})

    def _names_this_machine(self, host: str) -> bool:
        """The port may be any, as that of a tunnel is."""
        name = (found[1] or found[2]) if (found := _HOST.fullmatch(host)) else ""
        return name in ("localhost", self._rules.host.lower()) or _is_loopback(name)

    async def _queued(self, scope: Scope, receive: Receive, send: Send) -> None:
        """A request has its place before its body is read, so that the queue bounds the memory too."""
        if self._in_hand >= self._rules.queue:
            reason = f"the queue is full, at {self._rules.queue} requests (--max-queue). Try again."
            raise RefusalError(503, reason, {"Retry-After": "1"})
        self._in_hand += 1
        try:
            unread = [{"type": "http.request", "body": await self._body(Request(scope, receive))}]

            async def receive_again() -> Message:
                return unread.pop() if unread else await receive()

            # Every route takes JSON, which `curl -d` and others send under the name of a form.
            MutableHeaders(scope=scope)["content-type"] = "application/json"
            await self._app(scope, receive_again, send)
        finally:
            self._in_hand -= 1

    async def _body(self, request: Request) -> bytes:
        if request.headers.get("content-encoding", "identity") != "identity":
            raise RefusalError(415, "the body must not be compressed.")
        self._check_size(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            async with asyncio.timeout(self._rules.body_seconds):
                async for chunk in request.stream():
                    body += chunk
                    self._check_size(len(body))
        except TimeoutError:
            reason = f"the body did not arrive within {self._rules.body_seconds:g} seconds."
            raise RefusalError(408, reason, {"Connection": "close"}) from None
        return bytes(body)

    def _check_size(self, size: int) -> None:
        if size > (limit := self._rules.body_bytes):
            raise RefusalError(413, f"the body is over the limit of {limit:,} bytes (--max-body). Send less at a time.")


def _is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return False


def _token_in(headers: Headers) -> bytes:
    """Browsers and Label Studio can send only a user name and a password."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        if scheme.lower() == "basic":
            return base64.b64decode(given).partition(b":")[2]
    return given.strip().encode() if scheme.lower() == "bearer" else b""
