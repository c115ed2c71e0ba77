"""An OpenAI-compatible server. No message quotes its address, its key or its replies, which may echo them."""

import json
import os
import random
import re
from contextlib import suppress
from threading import Event
from typing import Any, Self
from urllib.parse import urlsplit

from voteens import VoteensError
from voteens_llm.replies import NO_CONNECTION, NO_REPLY, Reply

URL, KEY = "VOTEENS_LLM_URL", "VOTEENS_LLM_KEY"
MAX_REPLY_BYTES = 4_000_000
FIRST_WAIT_SECONDS, MAX_WAIT_SECONDS = 0.5, 120.0

SERVER = f"the server that {URL} names"


class Server:
    def __init__(self, connections: int, retries: int, seconds: float) -> None:
        import urllib3

        self._address, key = os.environ.get(URL, "").strip(), os.environ.get(KEY, "").strip()
        if not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", self._address) or not _has_host(self._address):
            raise VoteensError(
                f"set {URL} to the base address of an OpenAI-compatible server, which starts with http:// or https:// "
                f"and usually ends in /v1. If it needs a key, set {KEY} too."
            )
        if not re.fullmatch(r"[!-~]*", key):
            raise VoteensError(f"{KEY} holds a space or another character that no key has. Set it again.")
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        timeout = urllib3.Timeout(connect=min(seconds, 10), read=seconds)
        self._pool = urllib3.PoolManager(headers=headers, maxsize=connections, timeout=timeout, retries=False)
        self._retries = retries

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.clear()

    @property
    def base(self) -> str:
        """The address up to the API's own paths, and without the query, which may hold a key."""
        return self._address.partition("?")[0].rstrip("/").removesuffix("/chat/completions")

    def listing(self, model: str) -> dict[str, Any]:
        """What the list of models says of this one. A server with one model may answer to any name."""
        reply = self._send("models", None, min(self._retries, 1), Event())
        if reply.status <= NO_REPLY or reply.status in (429, 502, 503, 504):
            raise failure(reply, model)
        listed = reply.part("data")
        listed = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
        named = [each for each in listed if each.get("id") in (model, f"{model}:latest")]
        return (named or listed)[0] if named or len(listed) == 1 else {}

    def send(self, request: dict[str, Any], ended: Event) -> Reply:
        """The first reply that a retry would not change, or the last."""
        return self._send("chat/completions", request, self._retries, ended)

    def _send(self, path: str, request: dict[str, Any] | None, retries: int, ended: Event) -> Reply:
        for attempt in range(retries + 1):
            status, content, asked_wait = self._send_once(path, request)
            reply = Reply.of(status, _parsed(content))
            backoff = FIRST_WAIT_SECONDS * 2**attempt * random.SystemRandom().uniform(0.75, 1)
            wait = min(backoff, MAX_WAIT_SECONDS) if asked_wait is None else asked_wait
            if not reply.may_pass or attempt == retries:
                break
            if wait > MAX_WAIT_SECONDS:
                raise VoteensError(f"{SERVER} asks for a wait of {wait:,.0f} s (HTTP {status}). Run again later.")
            if ended.wait(wait):
                break
        return reply

    def _send_once(self, path: str, request: dict[str, Any] | None) -> tuple[int, bytes, float | None]:
        from urllib3 import Retry, exceptions

        _, mark, query = self._address.partition("?")
        url = f"{self.base}/{path}{mark}{query}"
        method, body = ("POST", json.dumps(request).encode()) if request else ("GET", None)
        try:
            response = self._pool.request(method, url, body=body, redirect=False, preload_content=False)
            content = response.read(MAX_REPLY_BYTES)
        except (exceptions.ReadTimeoutError, exceptions.ProtocolError, exceptions.DecodeError):
            return NO_REPLY, b"", None
        except exceptions.HTTPError:
            return NO_CONNECTION, b"", None
        if len(content) >= MAX_REPLY_BYTES:
            response.close()
        response.release_conn()
        with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
            return response.status, content, Retry().get_retry_after(response)
        return response.status, content, None


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def _has_host(address: str) -> bool:
    try:
        return bool(urlsplit(address).hostname)
    except ValueError:
        return False


def failure(reply: Reply, model: str) -> VoteensError:
    status = reply.status
    if status == NO_CONNECTION:
        return VoteensError(f"cannot reach {SERVER}. Start it, or check the address and its certificate.")
    if status == NO_REPLY:
        return VoteensError(f"{SERVER} gives no reply. Check that it is ready, or raise params.seconds.")
    if 300 <= status < 400:
        remedy = f"The key is not sent on to another address: set {URL} to the final one."
    elif reply.is_out_of_credit:
        remedy = f"The account of {KEY} has no credit left. Add some, and run again."
    elif status in (401, 403):
        remedy = f"Check {KEY}, and that its account may use '{model}'."
    elif status in (200, 404, 405):
        remedy = f"Check that it has the model '{model}', and that the address is that of its API, such as .../v1."
    elif status == 429 or status >= 500:
        remedy = f"Check that it can run '{model}', lower params.concurrency, or run again later."
    else:
        remedy = f"Check that it has the model '{model}'. It may need params.structured = false."
    return VoteensError(f"{SERVER} gives no usable answer (HTTP {status}). {remedy}")
