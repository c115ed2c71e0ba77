"""Which of a model's candidates are hidden."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Self, Unpack

import attrs

from voteens import Decision, Document, Mention, Model, Target, VoteensError

DEFAULT_CHANCE = 0.02
"""With no request, a candidate is hidden from this chance up: a miss is taken to cost as much as 50 needless masks."""
_LOST_TO_ANOTHER = ("overlapped", "replaced")


class NoAnswerError(VoteensError):
    """A member that the model needs gave no answer for a text, so the text cannot be called clean."""


@attrs.frozen
class Policy:
    """What is hidden. As a string, it tells a user the operating point and what it gave in cross-validation."""

    types: tuple[str, ...]
    target: Target
    least: dict[str, float]
    """For each type that the target leaves open, the chance from which its candidates are hidden."""
    description: str

    @classmethod
    def of(cls, model: Model, types: Iterable[str] = (), **target: Unpack[Target]) -> Self:
        """Raises VoteensError for a type that the model lacks, or a request that it cannot promise."""
        if model.task != "entities":
            raise VoteensError("this model gives every token a label, so it has no entities to hide.")
        chosen = tuple(dict.fromkeys([types] if isinstance(types, str) else types))
        if unknown := [name for name in chosen if name not in model.types]:
            raise VoteensError(f"this model has no type '{unknown[0]}'. Choose from: {', '.join(model.types)}.")
        point, hidden = model.operating_point(**target), chosen or model.types
        for promise in point.promises if point else ():
            if promise.type not in (None, *hidden):
                raise VoteensError(f"{promise} is asked for, but {promise.type} is not among the types to hide.")
            if promise.type is None and set(hidden) != set(model.types):
                raise VoteensError(
                    f"{promise} is measured over all types, so it cannot be promised for some of them. Ask for each "
                    f"type that is hidden, as in --{promise.measure} {hidden[0]}={promise.asked:g}."
                )
        if point and any(promise.type is None for promise in point.promises):
            return cls(hidden, target, {}, str(point))
        rest = [name for name in hidden if not (point and name in point.thresholds)]
        least, default = _default_point(model, rest, are_all=len(rest) == len(model.types))
        lines = [*([str(point)] if point else []), *(default if rest else [])]
        return cls(hidden, target, dict.fromkeys(rest, least), "\n".join(lines))

    def __str__(self) -> str:
        return self.description

    def hides(self, decision: Decision) -> bool:
        """One that lost to another is hidden too, since the winner may be shorter, or of a type that is not hidden."""
        entity = decision.entity
        is_likely = (entity.confidence or 0) >= self.least.get(entity.type, math.inf)
        return entity.type in self.types and (decision.is_in_answer or decision.reason in _LOST_TO_ANOTHER or is_likely)


def found_in(model: Model, texts: Iterable[Document], policy: Policy) -> Iterator[Document]:
    """For each text, what to hide in it, as a document with no text: these are kept on disk while a job lasts.

    An entity of the model's answer has no confidence, and any other has its chance.
    """
    for explanation in model.explain(texts, **policy.target):
        entities = tuple(
            Mention(each.entity.type, each.entity.start, each.entity.end, "", _doubt(each))
            for each in explanation.decisions
            if policy.hides(each)
        )
        answer = explanation.document
        yield Document("", entities, abstains=answer.abstains, unanswered_by=answer.unanswered_by)


def answered(found: Document, place: str) -> tuple[Mention, ...]:
    if found.abstains or found.unanswered_by:
        who = ", ".join(found.unanswered_by) or "the model"
        raise NoAnswerError(f"{place}: {who} gave no answer for this text, so it cannot be redacted. Try again.")
    return found.entities


def _doubt(decision: Decision) -> float | None:
    return None if decision.is_in_answer else decision.entity.confidence or 0.0


def _default_point(model: Model, types: list[str], *, are_all: bool) -> tuple[float, list[str]]:
    """The least chance, and what a user is told of it."""
    try:
        model.curve()
    except VoteensError:
        return 0, [
            "This model has no curve of recall against precision, so no recall can be promised, and all that any "
            "member proposes is hidden. For a promise, run it again with this version and with gold labels."
        ]
    lines = [f"With no request, recall is favoured: every candidate with a chance of {DEFAULT_CHANCE:g} is hidden."]
    for name in [None] if are_all else types:
        try:
            curve = model.curve(name)
        except VoteensError:
            lines.append(f"No recall of {name} was measured.")
            continue
        # The next threshold up hides less, so what it promises holds here too.
        at = bisect_left(curve.thresholds, DEFAULT_CHANCE)
        if at < len(curve.thresholds):
            lines.append(
                f"In cross-validation that gave{f' {name}' if name else ''} a recall of {curve.recall[at]:.1f} "
                f"(covered) at a precision of {curve.precision[at]:.1f}. For new text of the same kind, a recall of "
                f"{math.floor(10 * curve.promised_recall[at]) / 10:g} is promised."
            )
    return DEFAULT_CHANCE, lines
