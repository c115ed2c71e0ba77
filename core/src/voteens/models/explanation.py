"""Why a model's answer for a document is what it is."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Literal, TypeAlias

import attrs
import numpy as np

from voteens.corpus.alignment import Aligned
from voteens.corpus.documents import Document, Mention
from voteens.corpus.spans import Spans

if TYPE_CHECKING:
    from voteens.models.system import MemberOrigin

Reason: TypeAlias = Literal[
    "keep", "kept", "widened", "rule", "remainder", "replaced", "below", "overlapped", "outvoted"
]


@attrs.frozen
class Decision:
    """What became of one candidate, or how an entity that nobody proposed came into the answer."""

    entity: Mention
    """The candidate. Its `confidence` is the chance that it is right."""
    is_in_answer: bool
    reason: Reason
    """In the answer: by a recognizer's `keep`; `kept` by the vote or the threshold; `widened` over candidates that lost
    to it; added by a language's `rule`; or the `remainder` of one that `keep` cut into.

    Not in it: chosen and then `replaced` by one of those; `below` the threshold; `overlapped` by a likelier one; or
    `outvoted` in a system that has no threshold, such as a lone member or a token vote.
    """
    threshold: float | None
    """The least chance that its type needed, if the system has one."""


@attrs.frozen
class Explanation:
    document: Document
    """The model's answer, as `tag_documents` gives it, with the tokens in its `sentences`."""
    decisions: tuple[Decision, ...]
    """What became of each candidate, in text order. The candidates may overlap."""
    members: Mapping[str, Document]
    """Each member's own answer, in its own types and with its own scores. One that gave none `abstains`."""


@attrs.frozen(eq=False)
class Trace:
    """The steps from the members' answers to the model's, for one batch."""

    answers: Mapping["MemberOrigin", Aligned]
    candidates: Callable[[], Spans]
    """Lists the candidates. That costs time, so it is done only when they are asked for."""
    steps: Mapping[Reason, Spans]
    """What each step left. An entity is put down to the first that has it."""
    thresholds: Mapping[str, float]

    def reasons(self, answer: Spans) -> tuple[Spans, list[tuple[bool, Reason, float | None]]]:
        """The answer with every other candidate, and for each what a `Decision` says of it."""
        candidates = self.candidates()
        everything = Spans.join([answer, candidates[~candidates.found_in(answer)]])
        thresholds = [self.thresholds.get(name) for name, _, _ in everything]
        least, is_in = np.array(thresholds, dtype=np.float64), everything.found_in(answer)
        tests = {reason: is_in & everything.found_in(entities) for reason, entities in self.steps.items()}
        tests |= {"remainder": is_in, "replaced": everything.found_in(self.steps["kept"])}
        tests |= {"outvoted": np.isnan(least), "below": everything.scores < least}
        reasons = np.select(list(tests.values()), list(tests), "overlapped").tolist()
        return everything, list(zip(is_in.tolist(), reasons, thresholds, strict=True))
