"""A language model behind an OpenAI-compatible server as a recognizer."""

import hashlib
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

import attrs
from attrs.validators import ge, gt, le, min_len, optional

import voteens
from voteens import Document, Mention
from voteens_llm.chat import FIRST_TOKENS, Chat
from voteens_llm.prompt import VERSION, Example, entities_in, opening, pieces_of, response_format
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
    max_tokens: int | None = attrs.field(default=None, validator=optional([ge(1), le(100_000)]))
    piece_characters: int = attrs.field(default=2000, validator=[ge(100), le(100_000)])
    concurrency: int = attrs.field(default=4, validator=[ge(1), le(64)])
    retries: int = attrs.field(default=4, validator=[ge(0), le(10)])
    seconds: float = attrs.field(default=120.0, validator=[gt(0), le(3600)])

    def __attrs_post_init__(self) -> None:
        if unknown := sorted({kind for each in self.examples for kind in each.entities} - set(self.types)):
            raise ValueError(f"an example has the type '{unknown[0]}', which is not in types")

    def fingerprint(self) -> str:
        """It holds a digest of the real model's name, as the server's own words may be a path or echo the key."""
        with self._server() as server:
            listing = server.listing(self.model)
            reply = self._chat(server).trial(Event())
        names = [re.split(r"[\\/]", str(each))[-1] for each in (reply.part("model"), listing.get("root"))]
        return f"{self.model}, prompt {VERSION}; served by {hashlib.sha256(ascii(names).encode()).hexdigest()[:12]}"

    def answer_params(self) -> dict[str, Any]:
        """No limit is among them, since a reply that reaches one is never used."""
        with self._server() as server:
            listing = server.listing(self.model)
        # Ollama, whose names have tags, says when one was last pulled or made. vLLM and llama.cpp give the time of day.
        is_dated = ":" in str(listing.get("id")) and not {"root", "meta"} & listing.keys()
        weights = [listing.get("id"), listing.get("root"), listing.get("meta"), is_dated and listing.get("created")]
        asked = [self._fields(), opening(self.types, self.examples), self.reasoning, self.piece_characters]
        return {"server": server.base, "weights": weights, "asked": asked}

    def former_params(self) -> dict[str, Any]:
        return attrs.asdict(attrs.evolve(self, max_tokens=self.max_tokens or FIRST_TOKENS))

    def announce(self, texts: int) -> str:
        return (
            f"{self.model} will be sent {texts:,} request{'s' * (texts != 1)}, {self.concurrency} at a time, "
            f"and one more for each further piece of a text over {self.piece_characters:,} characters."
        )

    def load(self) -> Callable[[Sequence[str]], Iterator[Document]]:
        return partial(self._recognize, self._chat(self._server()))

    def _server(self) -> Server:
        return Server(self.concurrency, self.retries, self.seconds)

    def _chat(self, server: Server) -> Chat:
        return Chat(server, self._fields(), opening(self.types, self.examples), self.reasoning, self.max_tokens)

    def _fields(self) -> dict[str, Any]:
        return {"model": self.model} | ({"response_format": response_format(self.types)} if self.structured else {})

    def _recognize(self, chat: Chat, texts: Sequence[str]) -> Iterator[Document]:
        waiting: deque[tuple[str, list[Future[list[Mention] | None]]]] = deque()
        pool, ended = ThreadPoolExecutor(self.concurrency), Event()
        try:
            for text in texts:
                ask = partial(self._ask, chat, ended, Event())
                waiting.append((text, [pool.submit(ask, *piece) for piece in pieces_of(text, self.piece_characters)]))
                if len(waiting) >= _TEXTS_AHEAD * self.concurrency:
                    yield _joined(*waiting.popleft())
            yield from (_joined(*each) for each in waiting)
        finally:
            ended.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, chat: Chat, ended: Event, abstained: Event, start: int, piece: str) -> list[Mention] | None:
        """Once one piece of a text has no answer, the others are not worth paying for."""
        if abstained.is_set() or (found := entities_in(chat.answer(piece, ended), piece, self.types)) is None:
            abstained.set()
            return None
        return [attrs.evolve(each, start=start + each.start, end=start + each.end) for each in found]


def _joined(text: str, pieces: Sequence[Future[list[Mention] | None]]) -> Document:
    answers = [piece.result() for piece in pieces]
    if None in answers:
        return Document(text, abstains=True)
    return Document(text, tuple(each for answer in answers for each in answer or ()))


@voteens.hookimpl
def voteens_recognizers() -> dict[str, type]:
    return {"llm": Llm}
