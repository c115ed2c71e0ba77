"""Precision, recall and F1, micro-averaged, in percent."""

from collections.abc import Sequence
from typing import Literal, Self, TypeAlias, cast, get_args

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints, ranges
from voteens.corpus.overlaps import Lenient, lenient_credits
from voteens.corpus.spans import Spans

Match: TypeAlias = Literal["maximal", "nested", "lexical", "lexical-inner", "partial", "type", "boundaries", "covered"]
"""What is compared: outermost entities; all entities; (token, type) pairs of outermost entities; or of all. The next
three are `Lenient`, and take outermost entities. `covered` needs the characters, and is scored in `coverage.py`."""


@attrs.frozen
class Score:
    """Precision, recall and F1 in percent, with their counts. In the `tokens` task all three equal the accuracy."""

    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    gold: int
    types: dict[str, "Score"] = attrs.field(factory=dict)
    nested: "Score | None" = None
    """The score over all entities. A run gives it, `lexical` and `lexical_inner` where the gold entities nest."""
    lexical: "Score | None" = None
    lexical_inner: "Score | None" = None
    maximal: "Score | None" = None
    """The score over the outermost entities. A run gives it where its own score is the nested one."""

    @classmethod
    def from_counts(cls, correct: int, predicted: int, gold: int) -> Self:
        shares = correct / max(predicted, 1), correct / max(gold, 1), 2 * correct / max(predicted + gold, 1)
        precision, recall, f1 = (100 * share for share in shares)
        return cls(precision, recall, f1, correct, predicted, gold)


NO_SCORE = Score.from_counts(0, 0, 0)
"""Where there are no gold labels."""


@attrs.frozen
class PartialScore(Score):
    partial: int = attrs.field(default=0, kw_only=True)
    """How many earned half credit. They are not among the `correct`."""


def score(gold: Spans, predicted: Spans, match: Match = "maximal") -> Score:
    """Overall and per type."""
    gold, predicted = _compared(gold, predicted, match)
    if match in get_args(Lenient):
        names = sorted(gold.type_counts() | predicted.type_counts())
        types = {name: _lenient_score(gold.with_types([name]), predicted.with_types([name]), match) for name in names}
        return attrs.evolve(_lenient_score(gold, predicted, match), types=types)
    correct = predicted[predicted.found_in(gold)]
    counts = [spans.type_counts() for spans in (correct, predicted, gold)]
    types = {name: Score.from_counts(*(each.get(name, 0) for each in counts)) for name in sorted(counts[1] | counts[2])}
    return attrs.evolve(Score.from_counts(len(correct), len(predicted), len(gold)), types=types)


def score_every_match(gold: Spans, predicted: Spans, match: Match = "maximal") -> Score:
    """The score by `match`, with the others beside it if that is `nested` or if either side nests."""
    if match == "maximal" and not (gold.nests or predicted.nests):
        return score(gold, predicted)
    return attrs.evolve(
        score(gold, predicted, match),
        nested=score(gold, predicted, "nested"),
        lexical=score(gold, predicted, "lexical"),
        lexical_inner=score(gold, predicted, "lexical-inner"),
        maximal=None if match == "maximal" else score(gold, predicted),
    )


def counted(entities: Spans, match: Match) -> Spans:
    """The entities that a run learns and is scored on: all if its match is `nested`, and else the outermost."""
    return entities.distinct() if match == "nested" else entities.outermost()


def credited(gold: Spans, predicted: Spans, match: Match) -> tuple[Spans, Spans, Floats]:
    """What the match counts on each side, and the credit that each of the predicted earns."""
    gold, predicted = _compared(gold, predicted, match)
    return gold, predicted, _credits(gold, predicted, match)


def f1_terms(gold: Spans, predicted: Spans, edges: Ints, match: Match = "maximal") -> Floats:
    """`[stretches, 2]`: what the tokens between each two edges add to the numerator and to the denominator of F1."""
    gold, predicted, credits = credited(gold, predicted, match)
    firsts = np.searchsorted(predicted.starts, edges)
    earned = np.concatenate([[0.0], np.cumsum(credits)])[firsts]
    return np.diff(np.column_stack([2 * earned, firsts + np.searchsorted(gold.starts, edges)]), axis=0)


def oracle_recall(gold: Spans, members: Sequence[Spans]) -> float:
    """The share of these gold entities that at least one member found."""
    return 100 * int(gold.found_in(Spans.join(members)).sum()) / max(len(gold), 1)


def _credits(gold: Spans, predicted: Spans, match: Match) -> Floats:
    if match in get_args(Lenient):
        return lenient_credits(gold, predicted, cast(Lenient, match))
    return predicted.found_in(gold).astype(np.float64)


def _lenient_score(gold: Spans, predicted: Spans, match: Match) -> Score:
    credits = _credits(gold, predicted, match)
    whole, halves = int((credits == 1).sum()), int((credits == 0.5).sum())
    if match != "partial":
        return Score.from_counts(whole, len(predicted), len(gold))
    in_halves = Score.from_counts(2 * whole + halves, 2 * len(predicted), 2 * len(gold))
    shares = in_halves.precision, in_halves.recall, in_halves.f1
    return PartialScore(*shares, whole, len(predicted), len(gold), partial=halves)


def _compared(gold: Spans, predicted: Spans, match: Match) -> tuple[Spans, Spans]:
    if match not in ("nested", "lexical-inner"):
        gold, predicted = gold.outermost(), predicted.claims(gold)
    if match == "maximal" or match in get_args(Lenient):
        return gold, predicted
    return _units(gold, match), _units(predicted, match)


def _units(spans: Spans, match: Match) -> Spans:
    if match in ("lexical", "lexical-inner"):
        tokens = ranges(spans.starts, spans.ends)
        owners = np.repeat(np.arange(len(spans)), spans.ends - spans.starts)
        spans = Spans(tokens, tokens + 1, spans.type_ids[owners], spans.types, spans.scores[owners])
    return spans.in_order().distinct()
