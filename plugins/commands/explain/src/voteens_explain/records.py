"""A model's explanation of a text, as a record of JSON values."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, Generic, TypeAlias, TypeVar, Unpack

from voteens import Decision, Document, Explanation, Mention, Model, Target, VoteensError

Record: TypeAlias = dict[str, Any]
T = TypeVar("T")

NOT_PROPOSED = "No member proposed these words, so no threshold could have kept them."
NO_CANDIDATE = (
    "What was proposed for these words is no candidate: its type is not one of the model's, or has no weight."
)
NO_ANSWER = "The model has no answer for this text, as a member that it needs gave none."
_WHY = {
    "keep": "A recognizer's keep puts it in the answer with no vote.",
    "kept": "The selected system chose it.",
    "widened": "It was kept, and widened over the candidates that lost to it.",
    "rule": "A rule of the language added it.",
    "remainder": "It is what is left of an entity that a recognizer's keep cut into.",
    "replaced": "It was chosen, and then gave way to a wider entity, a rule or a recognizer's keep.",
    "below": "Its chance is below the threshold.",
    "overlapped": "Its chance is enough, but it overlaps a candidate that was preferred.",
    "outvoted": "The selected system did not choose it.",
}
_CLEARED = "Its chance reaches the threshold."
# Valid inside a JSON string, but some programs end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def explain(
    model: Model, texts: Iterable[str | Document], *, about: Iterable[str] = (), **target: Unpack[Target]
) -> Iterator[Record]:
    """For each text, the record that `voteens explain --json` writes. A bad option is refused at once.

    It is the text's record of `spans`, with `tokens` and `candidates`. With `about`, the candidates are those that
    overlap these words, and `about` says what became of the words at each place where they stand.
    """
    asked = [about] if isinstance(about, str) else list(about)
    if not all(each.strip() for each in asked):
        raise VoteensError("the words to ask about cannot be empty.")
    return (_record(each, asked) for each in model.explain(texts, **target))


def json_line(record: Record) -> str:
    return _LINE_BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(record, ensure_ascii=False)) + "\n"


class ByPlace(Generic[T]):
    """Finds what overlaps a stretch of text, without going through all that a long document has."""

    def __init__(self, placed: Iterable[tuple[Mention, T]]) -> None:
        self._placed = sorted(placed, key=lambda pair: pair[0].start)
        self._starts = [place.start for place, _ in self._placed]
        self._reaches = list(accumulate((place.end for place, _ in self._placed), max))

    def on(self, stretch: Mention) -> list[T]:
        near = self._placed[bisect_right(self._reaches, stretch.start) : bisect_left(self._starts, stretch.end)]
        return [value for place, value in near if place.end > stretch.start]


class Evidence:
    """What an explanation says of any stretch of its text."""

    def __init__(self, explanation: Explanation) -> None:
        self.text = explanation.document.text
        self.decisions = ByPlace((each.entity, each) for each in explanation.decisions)
        self._members = {
            name: None if answer.abstains else ByPlace((each, each) for each in answer.entities)
            for name, answer in explanation.members.items()
        }

    def place(self, entity: Mention) -> Record:
        return {"start": entity.start, "end": entity.end, "text": self.text[entity.start : entity.end]}

    def members_on(self, stretch: Mention) -> dict[str, list[Record] | None]:
        """Each member's own entities that overlap it, or None for one that gave no answer."""
        return {
            name: None if said is None else list(map(self._proposal, said.on(stretch)))
            for name, said in self._members.items()
        }

    def _proposal(self, entity: Mention) -> Record:
        return {"type": entity.type, **self.place(entity), "score": entity.confidence}

    def candidate(self, decision: Decision) -> Record:
        entity, has_cleared = decision.entity, decision.reason == "kept" and decision.threshold is not None
        return {
            "type": entity.type,
            **self.place(entity),
            "chance": entity.confidence,
            "threshold": decision.threshold,
            "kept": decision.is_in_answer,
            "reason": decision.reason,
            "why": _CLEARED if has_cleared else _WHY[decision.reason],
            "members": self.members_on(entity),
        }

    def why_no_candidate(self, stretch: Mention) -> str:
        return NO_CANDIDATE if any(self.members_on(stretch).values()) else NOT_PROPOSED


def _record(explanation: Explanation, asked: Sequence[str]) -> Record:
    document, evidence = explanation.document, Evidence(explanation)
    places = [place for words in asked for place in _places(document.text, words)]
    near = ByPlace((each, each) for each in places)
    record = document.to_dict() | ({"file": document.file, "line": document.line} if document.file else {})
    record["tokens"] = [
        {"text": document.text[start:end], "start": start, "end": end, "sentence": number}
        for number, sentence in enumerate(document.sentences or ())
        for start, end in sentence
    ]
    record["candidates"] = [evidence.candidate(d) for d in explanation.decisions if not asked or near.on(d.entity)]
    if asked:
        record["about"] = [_about(each, evidence, has_answer=not document.abstains) for each in places]
    return record


def _places(text: str, words: str) -> list[Mention]:
    """As whole words or, if they stand nowhere so, as part of a word."""
    whole = Document(text).with_strings([("", words)])[0].entities
    return list(whole) or [Mention("", *each.span()) for each in re.finditer(re.escape(words), text)]


def _about(words: Mention, evidence: Evidence, *, has_answer: bool) -> Record:
    decisions = evidence.decisions.on(words)
    kept = [each.entity for each in decisions if each.is_in_answer]
    if any(each.start <= words.start and words.end <= each.end for each in kept):
        why = "These words are inside an entity of the answer."
    elif decisions:
        why = "Some of these words are in the answer." if kept else "Every candidate on these words was lost."
    else:
        why = evidence.why_no_candidate(words) if has_answer else NO_ANSWER
    members = evidence.members_on(words)
    return {
        **evidence.place(words),
        "proposed": bool(decisions) or any(members.values()),
        "why": why,
        "members": members,
    }
