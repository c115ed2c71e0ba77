"""A teacher labels the pool. What it has done is kept as it goes, so that it is never asked twice."""

import hashlib
import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import attrs

from voteens import Corpus, Document, Mention, Model
from voteens_loop.exporting import json_lines
from voteens_loop.letters import script_of, sentence_key
from voteens_loop.runs import has_no_answer
from voteens_loop.sentences import split_document

STAGE = "Labelling"
_FIRST_BATCH = 2_000
"""In characters. It doubles while a batch takes under `_BATCH_SECONDS`, about half of what an interruption loses."""
_BATCH_SECONDS = 5
_SHARED_LETTERS = 40


@attrs.frozen
class TrainingFilter:
    """Tells which sentences must stay out of the student's training data, and why."""

    held_out: set[str]
    stretches: set[str]
    """Of the held-out sentences. They catch one that the pool has cut elsewhere, or altered a little."""
    trained: set[str]
    script: str | None

    @classmethod
    def of(cls, train: Corpus, held_out: Iterable[Corpus], script: str | None) -> Self:
        keys = {key for corpus in held_out for key in _keys(corpus)}
        return cls(keys, {each for key in keys for each in _stretches(key)}, set(_keys(train)), script)

    def lines(self, documents: Iterable[Document], dropped: Counter[str]) -> Iterator[Document]:
        """Without those that the teacher need not read at all."""
        seen: set[str] = set()
        for document in documents:
            if reason := self._reason_to_drop(key := sentence_key(document.text), seen):
                dropped[reason] += 1
            else:
                seen.add(key)
                yield document

    def sentences(self, documents: Iterable[Document], dropped: Counter[str]) -> Iterator[Document]:
        seen: set[str] = set()
        for _, sentence, _ in (each for document in documents for each in split_document(document)):
            key = sentence_key(sentence.text)
            if reason := self._reason_to_drop(key, seen) or (
                "" if self.stretches.isdisjoint(_stretches(key)) else "held out"
            ):
                dropped[reason] += 1
            else:
                seen.add(key)
                yield sentence

    def _reason_to_drop(self, key: str, seen: set[str]) -> str:
        for reason, keys in (("held out", self.held_out), ("already labelled", self.trained), ("repeated", seen)):
            if key in keys:
                return reason
        return f"with no {self.script} letter" if self.script and self.script not in map(script_of, key) else ""


def _keys(corpus: Corpus) -> Iterator[str]:
    return (sentence_key("".join(tokens)) for tokens in corpus.text.sentences())


def _stretches(key: str) -> Iterator[str]:
    return (key[start : start + _SHARED_LETTERS] for start in range(len(key) - _SHARED_LETTERS + 1))


@attrs.frozen
class Labelled:
    documents: list[Document]
    """The pool's documents, each with the teacher's entities and its sentences."""
    unanswered: list[Document]
    """Nothing is kept of these, so they are asked for again the next time."""
    tokens_a_second: float


def label(
    teacher: Model, documents: Sequence[Document], journal: Path, progress: Callable[[str, int, int], None]
) -> Labelled:
    """The journal must be this teacher's own."""
    keys = [
        hashlib.sha256(json.dumps([each.text, each.given_sentences()]).encode()).hexdigest()[:32] for each in documents
    ]
    answers = _read(journal)
    waiting = [(key, each) for key, each in zip(keys, documents, strict=True) if key not in answers]
    waiting.sort(key=lambda pair: len(pair[1].text))  # A network reads texts of one length together faster.
    stage = f"{STAGE} ({done:,} lines done before)" if (done := len(keys) - len(waiting)) else STAGE
    size = _FIRST_BATCH
    progress(stage, done, len(keys))
    journal.touch(0o600)
    with journal.open("a", encoding="utf-8") as file:
        while waiting:
            batch, room, started = {}, size, time.monotonic()
            while waiting and room > 0:
                key, document = waiting.pop()
                batch[key], room = document, room - len(document.text)
            answered = {
                key: tagged
                for key, (tagged, _) in zip(batch, teacher.candidates(batch.values()), strict=True)
                if not has_no_answer(tagged)
            }
            seconds = (time.monotonic() - started) / len(batch)
            rows: list[Any] = [
                [key, each.sentences, [[m.type, m.start, m.end] for m in each.entities], seconds]
                for key, each in answered.items()
            ]
            answers.update(map(_answer, rows))
            # The line break first parts these rows from one that an interruption cut short.
            file.writelines(["\n", *json_lines(rows)])
            file.flush()
            size *= 2 if time.monotonic() - started < _BATCH_SECONDS else 1
            progress(stage, len(keys) - len(waiting), len(keys))
    given = [(each, *answers[key]) for key, each in zip(keys, documents, strict=True) if key in answers]
    tokens = sum(len(places) for _, answer, _ in given for places in answer.sentences or ())
    return Labelled(
        [attrs.evolve(answer, text=each.text, id=each.id, line=each.line) for each, answer, _ in given],
        [each for key, each in zip(keys, documents, strict=True) if key not in answers],
        tokens / (sum(seconds for _, _, seconds in given) or 1),
    )


def _answer(row: Any) -> tuple[str, tuple[Document, float]]:
    """The key of a text, with what the teacher made of it and in how many seconds."""
    key, sentences, entities, seconds = row
    return key, (Document("", tuple(Mention(*each) for each in entities), sentences=sentences), float(seconds))


def _read(journal: Path) -> dict[str, tuple[Document, float]]:
    """A row that is cut short, or that has no time and so may be from an outage, counts as missing."""
    answers: dict[str, tuple[Document, float]] = {}
    for row in journal.read_bytes().splitlines() if journal.exists() else ():
        with suppress(TypeError, ValueError):
            answers.update([_answer(json.loads(row))])
    return answers
