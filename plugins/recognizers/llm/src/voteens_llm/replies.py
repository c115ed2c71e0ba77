"""What a server sent back, whichever way that server has of saying it."""

import re
from contextlib import suppress
from typing import Any, Self

import attrs

NO_REPLY, NO_CONNECTION = 0, -1

_CUT = re.compile("length|max_tokens", re.IGNORECASE)
_WITHHELD = re.compile("filter|safety|refusal|recitation|guardrail|blocked|prohibited", re.IGNORECASE)
_BROKEN_OFF = re.compile("error|abort|resource", re.IGNORECASE)
_THOUGHT = re.compile(r"<think>|\[THINK\]")
_END_OF_THOUGHT = re.compile(r"</think>|\[/THINK\]")


@attrs.frozen
class Reply:
    status: int
    """The HTTP status, but never 200 for an error."""
    body: Any = None

    @classmethod
    def of(cls, status: int, body: Any) -> Self:
        """OpenRouter has already sent 200 when a model fails, and puts the real status in the body."""
        reply = cls(status, body)
        if status != 200 or not (reply._error or _BROKEN_OFF.search(reply._finish_reason)):
            return reply
        code = str(_part(reply._error, "code"))
        return cls(int(code) if re.fullmatch(r"[45]\d\d", code) else 502, body)

    def part(self, *path: str | int) -> Any:
        """What lies at that place in the body, or None."""
        return _part(self.body, *path)

    @property
    def answer(self) -> str | None:
        """The model's words after its thinking, if it finished them."""
        withheld = _WITHHELD.search(self._finish_reason) or self._message("refusal")
        return None if self.status != 200 or withheld or self.is_cut else self._after_thinking

    @property
    def is_cut(self) -> bool:
        """Whether the tokens ran out. A thought that is left open shows it, where the server does not say."""
        if self.status != 200 or _WITHHELD.search(self._finish_reason):
            return False
        return bool(_CUT.search(self._finish_reason) or _THOUGHT.search(self._after_thinking.partition("{")[0]))

    @property
    def shows_thinking(self) -> bool:
        """Some servers hide the thinking, and then a reply does not open with its JSON."""
        spent = self.part("usage", "completion_tokens_details", "reasoning_tokens")
        apart = spent or self._message("reasoning") or self._message("reasoning_content")
        return bool(apart) or not self._words.lstrip().startswith(("{", "```"))

    @property
    def is_out_of_credit(self) -> bool:
        return self.status == 402 or "insufficient_quota" in (_part(self._error, "code"), _part(self._error, "type"))

    @property
    def may_pass(self) -> bool:
        """Whether the same request may fare better a little later."""
        is_busy = self.status in (NO_REPLY, NO_CONNECTION, 408, 409, 429) or self.status >= 500
        return is_busy and not self.is_out_of_credit

    @property
    def is_from_ollama(self) -> bool:
        return bool(self.part("system_fingerprint") == "fp_ollama")

    @property
    def prompt_tokens(self) -> int:
        """0 if the server does not count them."""
        count = self.part("usage", "prompt_tokens")
        return count if isinstance(count, int) else 0

    @property
    def _error(self) -> Any:
        return self.part("error") or self.part("choices", 0, "error")

    @property
    def _finish_reason(self) -> str:
        return str(self.part("choices", 0, "finish_reason"))

    @property
    def _words(self) -> str:
        """Mistral sends a list of parts, of which some are thinking."""
        content = self._message("content")
        if isinstance(content, list):
            return "".join(str(_part(each, "text")) for each in content if _part(each, "type") == "text")
        return content if isinstance(content, str) else ""

    @property
    def _after_thinking(self) -> str:
        return _END_OF_THOUGHT.split(self._words)[-1]

    def _message(self, key: str) -> Any:
        return self.part("choices", 0, "message", key)


def _part(value: Any, *path: str | int) -> Any:
    with suppress(LookupError, TypeError):
        for step in path:
            value = value[step]
        return value
    return None
