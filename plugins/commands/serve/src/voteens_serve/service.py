"""The model behind the routes. A bad option is the client's fault, and all that fails after that is the server's."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

import attrs

from voteens import Explanation, Model, Target, VoteensError, load
from voteens_explain import explain
from voteens_redact import NoAnswerError, Style, redact
from voteens_serve.refusal import RefusalError

Record: TypeAlias = dict[str, Any]
T = TypeVar("T")

_FAILED_RECOGNIZER = re.compile(r"the recognizer \S+ failed")


@attrs.frozen
class Service:
    model: Model
    version: str
    """It changes with the model's file and with the server's operating point."""
    target: Target = attrs.field(factory=Target)

    @classmethod
    def of(cls, path: Path, target: Target) -> Self:
        """With its model warm. Raises VoteensError if that cannot tag raw text, or cannot meet the target."""
        model = load(path)
        point = model.operating_point(**target)
        content = (path / "model.voteens" if path.is_dir() else path).read_bytes()
        digest = hashlib.sha256(content + str(point).encode()).hexdigest()
        return cls(model.warm(), f"voteens-{digest[:12]}", target)

    def tag(self, requests: Sequence[Sequence[str]], asked: Target, min_confidence: float) -> Iterator[list[Record]]:
        """The records for each request's texts, from one call of the model."""
        with _blaming_the_client():
            tagged = self.model.tag_documents(chain(*requests), min_confidence=min_confidence, **self._target(asked))
        for texts in requests:
            documents = _finished(islice(tagged, len(texts)))
            _check_answered((each.abstains, each.unanswered_by) for each in documents)
            yield [each.to_dict() for each in documents]

    def redact(self, texts: Sequence[str], asked: Target, style: Style, types: Sequence[str]) -> list[Record]:
        with _blaming_the_client():
            documents = redact(self.model, texts, style=style, types=types, **self._target(asked))
        return [each.to_dict() for each in _finished(documents)]

    def explain(self, texts: Sequence[str], asked: Target, about: Sequence[str]) -> list[Record]:
        with _blaming_the_client():
            explained = explain(self.model, texts, about=about, **self._target(asked))
        records = _finished(explained)
        _check_answered((each["entities"] is None, each.get("unanswered_by", ())) for each in records)
        return records

    def explanations(self, texts: Sequence[str]) -> list[Explanation]:
        found = _finished(self.model.explain(texts, **self.target))
        _check_answered((each.document.abstains, each.document.unanswered_by) for each in found)
        return found

    def describe(self, asked: Target) -> Record:
        target, most_recall = self._target(asked), None
        with _blaming_the_client():
            point = self.model.operating_point(**target)
        with suppress(VoteensError):
            most_recall = max(self.model.curve(None, target.get("match") or "covered").promised_recall)
        return {
            "name": self.model.name,
            "version": self.version,
            "types": self.model.types,
            "most_recall": most_recall,
            "operating_point": str(point) if point else None,
        }

    def _target(self, asked: Target) -> Target:
        """A request's recall or precision replaces both of the server's."""
        if asked.keys() & {"recall", "precision"}:
            return Target(match=self.target.get("match")) | asked
        return self.target | asked


@contextmanager
def _blaming_the_client() -> Iterator[None]:
    """Round a call that checks its options at once, and reads no text until its answers are asked for."""
    try:
        yield
    except VoteensError as error:
        raise RefusalError(422, str(error)) from None


def _finished(answers: Iterator[T]) -> list[T]:
    """An error from here on may quote a text, so its message is withheld."""
    try:
        return list(answers)
    except NoAnswerError as error:
        raise RefusalError(502, str(error)) from None
    except VoteensError as error:
        recognizer = _FAILED_RECOGNIZER.match(str(error))
        reason = f"{recognizer[0] if recognizer else 'the model failed'}. `voteens tag` on the same texts says why."
        raise RefusalError(502 if recognizer else 500, reason) from None


def _check_answered(silences: Iterable[tuple[bool, Sequence[str]]]) -> None:
    """Each is whether a text has no answer, and the members that were silent on it."""
    for number, (abstains, members) in enumerate(silences):
        if abstains or members:
            raise RefusalError(502, f"text {number}: {', '.join(members) or 'the model'} gave no answer. Try again.")
