"""A language model behind an OpenAI-compatible server as a recognizer."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

import attrs
from attrs.validators import ge, gt, le, min_len

import voteens
from voteens import Document, Mention
from voteens_llm.prompt import VERSION, Example, conversation, entities_in, pieces_of, response_format
from voteens_llm.server import Server

VOTEENS_INTERFACE = 1

_TEXTS_AHEAD = 2
"""For each connection. It keeps them busy, and bounds what is paid for and lost when a run is interrupted."""


@attrs.frozen
class Llm:
    """A language model on the server that VOTEENS_LLM_URL names, told the types and shown some examples."""

    model: str = attrs.field(validator=min_len(1))
    types: dict[str, str] = attrs.field(
        factory=lambda: {"PER": "a person's name", "LOC": "a place's name", "ORG": "an organisation's name"},
        validator=min_len(1),
    )
    examples: tuple[Example, ...] = ()
    structured: bool = True
    reasoning: bool = False
    max_tokens: int = attrs.field(default=1024, validator=[ge(1), le(100_000)])
    piece_characters: int = attrs.field(default=2000, validator=[ge(100), le(100_000)])
    concurrency: int = attrs.field(default=4, validator=[ge(1), le(64)])
    retries: int = attrs.field(default=4, validator=[ge(0), le(10)])
    seconds: float = attrs.field(default=120.0, validator=[gt(0), le(3600)])

    def __attrs_post_init__(self) -> None:
        if unknown := sorted({kind for each in self.examples for kind in each.entities} - set(self.types)):
            raise ValueError(f"an example has the type '{unknown[0]}', which is not in types")

    def fingerprint(self) -> str:
        with self._server() as server:
            server.check(self._request("Hello."))
        return f"{self.model}, prompt {VERSION}"

    def announce(self, texts: int) -> str:
        return (
            f"{self.model} will be sent {texts:,} request{'s' * (texts != 1)}, {self.concurrency} at a time, "
            f"and one more for each further piece of a text over {self.piece_characters:,} characters."
        )

    def load(self) -> Callable[[Sequence[str]], Iterator[Document]]:
        return partial(self._recognize, self._server())

    def _server(self) -> Server:
        return Server(self.concurrency, self.retries, self.seconds)

    def _recognize(self, server: Server, texts: Sequence[str]) -> Iterator[Document]:
        waiting: deque[tuple[str, list[Future[list[Mention] | None]]]] = deque()
        pool, ended = ThreadPoolExecutor(self.concurrency), Event()
        try:
            for text in texts:
                pieces = pieces_of(text, self.piece_characters)
                waiting.append((text, [pool.submit(self._ask, server, ended, *piece) for piece in pieces]))
                if len(waiting) >= _TEXTS_AHEAD * self.concurrency:
                    yield _joined(*waiting.popleft())
            yield from (_joined(*each) for each in waiting)
        finally:
            ended.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, server: Server, ended: Event, start: int, piece: str) -> list[Mention] | None:
        if (found := entities_in(server.complete(self._request(piece), ended), piece, self.types)) is None:
            return None
        return [attrs.evolve(each, start=start + each.start, end=start + each.end) for each in found]

    def _request(self, text: str) -> dict[str, Any]:
        request: dict[str, Any] = {"model": self.model, "messages": conversation(self.types, self.examples, text)}
        if self.structured:
            request["response_format"] = response_format(self.types)
        if self.reasoning:
            return request | {"max_completion_tokens": self.max_tokens}
        return request | {"max_tokens": self.max_tokens, "temperature": 0}


def _joined(text: str, pieces: Sequence[Future[list[Mention] | None]]) -> Document:
    answers = [piece.result() for piece in pieces]
    if None in answers:
        return Document(text, abstains=True)
    return Document(text, tuple(each for answer in answers for each in answer or ()))


@voteens.hookimpl
def voteens_recognizers() -> dict[str, type]:
    return {"llm": Llm}
