"""Getting whole answers from a model: room to finish, the server's names for things, and when to give up."""

import re
from collections.abc import Iterator, Mapping, Sequence
from threading import Event, Lock
from typing import Any

import attrs

from voteens import VoteensError
from voteens_llm.prompt import without_examples_of
from voteens_llm.replies import NO_CONNECTION, Reply
from voteens_llm.server import SERVER, Server, failure

FIRST_TOKENS, LONG_LIST_TOKENS, THINKING_TOKENS = 1024, 4096, 25_000
"""The limit starts low, as servers count it against their context and their rate limits, and a model may loop."""

TRIAL_TEXT = "Mira Rao left Pune to work for Zenith Mills."

_FAILURES_BEFORE_A_TRIAL = 5
_LIMIT_OR_TEMPERATURE = re.compile("max_tokens|max_completion_tokens|temperature")
_PADDING_TOKENS = 200
_PADDING = [{"role": "user", "content": " ".join("a" * _PADDING_TOKENS)}, {"role": "assistant", "content": "a"}]
_FEWEST_CONTEXT_TOKENS, _MOST_BYTES_A_TOKEN = 256, 6


@attrs.define
class Chat:
    """Threads share one, and it keeps what it learns of the server."""

    server: Server
    fields: Mapping[str, Any]
    """What every request has, beside its messages, its limit and its temperature."""
    opening: Sequence[Mapping[str, str]]
    """The task, and then the examples."""
    reasoning: bool
    max_tokens: int | None
    _limit_name: str = "max_tokens"
    _thinks: bool = False
    _refuses_high_limits: bool = False
    _bytes_that_fit: int = 0
    _failures_in_a_row: int = 0
    _lock: Lock = attrs.field(factory=Lock)

    def trial(self, ended: Event) -> Reply:
        """The reply to a harmless text. If that fails, the fault is not in any text of the user's, and this raises."""
        reply = self._whole_reply(TRIAL_TEXT, ended)
        if reply.status != 200 or not reply.part("choices"):
            raise failure(reply, self.fields["model"])
        if reply.is_cut:
            remedy = "Raise params.max_tokens, or leave it out." if self.max_tokens else "Give it a longer context."
            raise VoteensError(f"the model runs out of tokens before it answers even one short sentence. {remedy}")
        return reply

    def answer(self, text: str, ended: Event) -> str | None:
        """The model's words, or None if this text got none. Raises if no other text would fare better."""
        reply = self._whole_reply(text, ended)
        if reply.is_out_of_credit or reply.status in (NO_CONNECTION, 401, 404, 405) or 300 <= reply.status < 400:
            raise failure(reply, self.fields["model"])
        with self._lock:
            failures = self._failures_in_a_row = 0 if reply.answer else self._failures_in_a_row + 1
        # Ever more rarely, since a rerun may hold nothing but texts that are refused.
        rounds, rest = divmod(failures, _FAILURES_BEFORE_A_TRIAL)
        if not rest and rounds.bit_count() == 1 and not ended.is_set():
            self.trial(ended)
        return reply.answer

    def _whole_reply(self, text: str, ended: Event) -> Reply:
        messages = [*without_examples_of(text, self.opening), {"role": "user", "content": text}]
        limit = self.max_tokens or (THINKING_TOKENS if self.reasoning or self._thinks else FIRST_TOKENS)
        reply = self._reply(messages, limit, ended)
        if reply.is_cut and not self.max_tokens and limit == FIRST_TOKENS and not ended.is_set():
            self._thinks |= reply.shows_thinking
            reply = self._reply(messages, THINKING_TOKENS if self._thinks else LONG_LIST_TOKENS, ended)
        if reply.answer and not self._was_read_whole(messages, reply, ended):
            raise VoteensError(
                f"{SERVER} has too short a context, and would drop examples or part of a text without saying so. "
                "Lengthen it (for Ollama, set OLLAMA_CONTEXT_LENGTH), or give fewer params.examples or a lower "
                "params.piece_characters."
            )
        return reply

    def _reply(self, messages: Sequence[Mapping[str, str]], limit: int, ended: Event) -> Reply:
        """A request that is refused for its form costs nothing, so the other forms are tried."""
        for name, tokens in self._forms(limit):
            request = {**self.fields, "messages": messages} | ({name: tokens} if tokens else {})
            if name == "max_tokens" and not self.reasoning:
                request["temperature"] = 0
            reply = self.server.send(request, ended)
            if reply.status == 200:
                self._limit_name = name
                self._refuses_high_limits |= not tokens
            may_be_the_form = limit > FIRST_TOKENS or self.reasoning or _LIMIT_OR_TEMPERATURE.search(str(reply.body))
            if reply.status not in (400, 413, 422) or not may_be_the_form or "content_filter" in str(reply.body):
                break
        return reply

    def _forms(self, limit: int) -> Iterator[tuple[str, int | None]]:
        """Ollama ignores any name but `max_tokens`, and OpenAI's reasoning models refuse it, so it is tried first.

        A server that refuses a high limit has a lower one of its own, which then holds.
        """
        names = dict.fromkeys([self._limit_name, "max_completion_tokens"])
        is_optional = limit > FIRST_TOKENS and not self.max_tokens
        if not (is_optional and self._refuses_high_limits):
            yield from ((name, limit) for name in names)
        if is_optional:
            yield from ((name, None) for name in names)

    def _was_read_whole(self, messages: Sequence[Mapping[str, str]], reply: Reply, ended: Event) -> bool:
        """Ollama drops the oldest messages that do not fit. If an even older one adds to its count, it dropped none."""
        size, counted = sum(len(each["content"].encode(errors="replace")) for each in messages), reply.prompt_tokens
        is_in_doubt = reply.is_from_ollama or _FEWEST_CONTEXT_TOKENS <= counted < size / _MOST_BYTES_A_TOKEN
        if not (counted and is_in_doubt) or size <= self._bytes_that_fit:
            return True
        padded = self._reply([messages[0], *_PADDING, *messages[1:]], 1, ended)
        if not padded.prompt_tokens:
            raise failure(padded, self.fields["model"])
        if padded.prompt_tokens < counted + _PADDING_TOKENS:
            return False
        self._bytes_that_fit = max(self._bytes_that_fit, size + _PADDING_TOKENS)
        return True
