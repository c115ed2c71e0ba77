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

URL, KEY = "VOTEENS_LLM_URL", "VOTEENS_LLM_KEY"
MAX_REPLY_BYTES = 4_000_000
FIRST_WAIT_SECONDS, MAX_WAIT_SECONDS = 0.5, 120.0

_SERVER = f"the server that {URL} names"
_NO_REPLY, _NO_CONNECTION = 0, -1
_REFUSALS_TOLERATED = 5
"""Before any success. One text may be too long or be filtered, but so many in a row point to the settings."""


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
        self._retries, self._refusals, self._has_answered = retries, 0, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.clear()

    def check(self, trial: dict[str, Any]) -> None:
        """Raise unless it has the model. Some servers answer to names that they do not list, and get the trial."""
        status, listing = self._send("models", None, min(self._retries, 1), Event())
        with suppress(KeyError, TypeError):
            if trial["model"] in [each["id"] for each in listing["data"]]:
                return
        if status > _NO_REPLY:
            status, reply = self._send("chat/completions", trial, self._retries, Event())
            if status == 200 and isinstance(reply, dict) and "choices" in reply:
                return
        raise _failure(status, trial["model"])

    def complete(self, request: dict[str, Any], ended: Event) -> str | None:
        """The model's words, or None if this request got none. Raises if no other request would fare better."""
        status, reply = self._send("chat/completions", request, self._retries, ended)
        self._has_answered |= status == 200
        self._refusals += status != 200
        is_hopeless = self._refusals >= _REFUSALS_TOLERATED and not self._has_answered
        if is_hopeless or status in (_NO_CONNECTION, 401, 402, 403, 404, 405) or 300 <= status < 400:
            raise _failure(status, request["model"])
        with suppress(LookupError, TypeError):
            if status == 200 and isinstance(content := reply["choices"][0]["message"]["content"], str):
                return content
        return None

    def _send(self, path: str, request: dict[str, Any] | None, retries: int, ended: Event) -> tuple[int, Any]:
        for attempt in range(retries + 1):
            status, content, asked_wait = self._send_once(path, request)
            is_passing = status in (_NO_REPLY, _NO_CONNECTION, 408, 409, 429) or status >= 500
            backoff = FIRST_WAIT_SECONDS * 2**attempt * random.SystemRandom().uniform(0.75, 1)
            wait = min(backoff, MAX_WAIT_SECONDS) if asked_wait is None else asked_wait
            if not is_passing or attempt == retries:
                break
            if wait > MAX_WAIT_SECONDS:
                raise VoteensError(f"{_SERVER} asks for a wait of {wait:,.0f} s (HTTP {status}). Run again later.")
            if ended.wait(wait):
                break
        try:
            return status, json.loads(content)
        except (ValueError, RecursionError):
            return status, None

    def _send_once(self, path: str, request: dict[str, Any] | None) -> tuple[int, bytes, float | None]:
        from urllib3 import Retry, exceptions

        base, mark, query = self._address.partition("?")
        url = f"{base.rstrip('/').removesuffix('/chat/completions')}/{path}{mark}{query}"
        method, body = ("POST", json.dumps(request).encode()) if request else ("GET", None)
        try:
            response = self._pool.request(method, url, body=body, redirect=False, preload_content=False)
            content = response.read(MAX_REPLY_BYTES)
        except (exceptions.ReadTimeoutError, exceptions.ProtocolError, exceptions.DecodeError):
            return _NO_REPLY, b"", None
        except exceptions.HTTPError:
            return _NO_CONNECTION, b"", None
        if len(content) >= MAX_REPLY_BYTES:
            response.close()
        response.release_conn()
        with suppress(exceptions.InvalidHeader, ValueError, OverflowError):
            return response.status, content, Retry().get_retry_after(response)
        return response.status, content, None


def _has_host(address: str) -> bool:
    try:
        return bool(urlsplit(address).hostname)
    except ValueError:
        return False


def _failure(status: int, model: str) -> VoteensError:
    if status == _NO_CONNECTION:
        return VoteensError(f"cannot reach {_SERVER}. Start it, or check the address and its certificate.")
    if status == _NO_REPLY:
        return VoteensError(f"{_SERVER} gives no reply. Check that it is ready, or raise params.seconds.")
    if 300 <= status < 400:
        remedy = f"The key is not sent on to another address: set {URL} to the final one."
    elif status in (401, 402, 403):
        remedy = f"Check {KEY}, and that its account may use '{model}'."
    elif status in (200, 404, 405):
        remedy = f"Check that it has the model '{model}', and that the address is that of its API, such as .../v1."
    elif status == 429 or status >= 500:
        remedy = f"Check that it can run '{model}', lower params.concurrency, or run again later."
    else:
        remedy = f"Check that it has the model '{model}'. It may need params.structured = false or reasoning = true."
    return VoteensError(f"{_SERVER} gives no usable answer (HTTP {status}). {remedy}")
