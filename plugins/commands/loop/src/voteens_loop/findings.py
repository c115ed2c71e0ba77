"""A labelled sentence that may be wrong, and what to do about it."""

from typing import Any, Literal, TypeAlias

import attrs

from voteens import Document, Entity

FaultKind: TypeAlias = Literal["missed", "spurious", "type", "boundary", "inconsistent"]


@attrs.frozen
class Fault:
    """One change to a sentence's labels."""

    kind: FaultKind
    """`inconsistent`: the same words are more often labelled in the suggested way."""
    line: int
    suspicion: float
    labelled: tuple[Entity, ...]
    """What is to go."""
    suggested: tuple[Entity, ...]
    """What is to take its place."""
    advice: str
    elsewhere: str | None = None
    """`FILE:LINE` of the same words with the suggested label."""

    def to_dict(self) -> dict[str, Any]:
        lists = {"labelled": _listed(self.labelled), "suggested": _listed(self.suggested)}
        return attrs.asdict(self, filter=lambda _, value: value is not None) | lists


@attrs.frozen
class Finding:
    split: str
    sentence: int
    """The sentence's number in its split, from 0."""
    file: str
    line: int
    """Where the sentence, or the record that holds it, starts."""
    suspicion: float
    """How suspect the sentence is, from 0 to 1. It ranks sentences, and is not a calibrated chance."""
    tokens: tuple[str, ...]
    entities: tuple[Entity, ...]
    suggested: tuple[Entity, ...]
    """All of the sentence's entities, once its faults are mended."""
    faults: tuple[Fault, ...]
    """The most suspect first."""
    document: Document = attrs.field(repr=False)
    """The sentence as text, for an annotation tool."""
    suggested_document: Document = attrs.field(repr=False)

    @property
    def kind(self) -> FaultKind:
        return self.faults[0].kind

    @property
    def advice(self) -> str:
        return " ".join(each.advice for each in self.faults)

    def to_dict(self) -> dict[str, Any]:
        """A record of the `jsonl` format, with more keys."""
        plain = ("split", "sentence", "file", "line", "suspicion", "kind", "advice")
        return {name: getattr(self, name) for name in plain} | {
            "tokens": list(self.tokens),
            "entities": _listed(self.entities),
            "suggested": _listed(self.suggested),
            "faults": [each.to_dict() for each in self.faults],
        }


def _listed(entities: tuple[Entity, ...]) -> list[dict[str, Any]]:
    return [{"type": each.type, "token_start": each.token_start, "token_end": each.token_end} for each in entities]
