"""Learning the stacker's rule, and voting by it."""

import attrs
import numpy as np

from voteens import Ballots, Floats, Ints, Overlaps, Spans, State, VoteensError, VoteRule
from voteens_stacker.evidence import Evidence, TypedCandidates
from voteens_stacker.logistic import fit_logistic, logistic_logits
from voteens_stacker.mapping import TypeCounts, own_names
from voteens_stacker.proposals import Proposals
from voteens_stacker.pruning import useful_members
from voteens_stacker.record import Record, blocks_of
from voteens_stacker.trees import fit_trees, tree_logits

_MOST_EXTENTS = 100_000
"""To learn from. The type names and the words' record are counted on all the data."""
_TREE_SHARE = 0.5
_THRESHOLD_SHARE = 0.4
"""Of F1. In theory a half; on new text the chances run low, as fewer of its words are known."""
_ENOUGH_ENTITIES, _EASING, _MOST_EASING = 400, 0.45, 0.8


@attrs.frozen(eq=False)
class Lesson:
    """The tuning data's candidates. Nothing that is known of one comes from a label in its own block."""

    proposals: Proposals
    counts: TypeCounts
    candidates: TypedCandidates
    right: Floats

    @classmethod
    def of(cls, ballots: Ballots, gold: Spans, blocks: Ints) -> "Lesson":
        names = own_names(ballots, gold.types)
        proposals = Proposals.of(ballots.own, names, nested=bool(ballots.nesting))
        counts = TypeCounts.of(proposals, names, ballots, gold, blocks)
        sentences = np.searchsorted(ballots.offsets, proposals.spans.starts, side="right") - 1
        some = proposals[np.flatnonzero(sentences % (len(sentences) // _MOST_EXTENTS + 1) == 0)]
        meanings = counts.meanings(without_each_block=True)
        candidates = TypedCandidates.of(some, meanings, blocks[some.spans.starts], ballots, gold.types)
        right = candidates.spans.found_in(gold)
        return cls(proposals, counts, candidates, right.astype(np.float64))


def learn(
    ballots: Ballots, gold: Spans, rng: np.random.Generator, *, words: bool, trees: bool, prune: bool
) -> VoteRule:
    known = ballots.label_set.types
    gold = gold.with_types((*known, *(name for name in gold.type_counts() if name not in known)))
    blocks = blocks_of(ballots.offsets, ballots.text)
    lesson = Lesson.of(ballots, gold, blocks)
    mapping = lesson.counts.mapping()
    members = useful_members(lesson.candidates, lesson.right) if prune else list(range(len(ballots.own)))
    if len(members) < len(ballots.own):
        lesson = Lesson.of(ballots.of_members(members), gold, blocks)

    state: State = {"names": lesson.counts.names, "meanings": lesson.counts.meanings(without_each_block=False)}
    state |= dict.fromkeys(("record", "logistic", "trees", "threshold"))
    # Members that were trained on these labels have weighed each word already, and a second weight would count twice.
    # Entities that nest are often long phrases, though, whose first and last words no member has seen together.
    state["spelt"] = ballots.folds is None or ballots.nesting is not None
    trust: Floats = np.zeros((len(members), len(gold.types)))
    if len(lesson.right):
        # Leaving out the whole fold gives the record no more than the members knew, as it will be on new text.
        apart = blocks if ballots.folds is None else np.repeat(ballots.folds, np.diff(ballots.offsets))
        record = Record.of(ballots.text, lesson.proposals.spans, gold, apart) if words and ballots.text else None
        evidence = Evidence.of(lesson.candidates, ballots.text, record, spelt=state["spelt"])
        state["record"] = record and {"keys": record.keys, "counts": record.counts}
        state["logistic"] = fit_logistic(evidence, lesson.right)
        state["trees"] = fit_trees(evidence.numbers, lesson.right, rng) if trees else None
        if ballots.label_set.has_outside:
            scored = lesson.candidates.spans.with_scores(_logits(state, evidence))
            state["threshold"] = _threshold(
                scored, ballots, gold, len(gold) / (len(lesson.proposals.spans) // _MOST_EXTENTS + 1)
            )
        trust = _trust(lesson)
    return VoteRule(tuple(members), gold.types, trust, state, mapping=mapping)


def vote(rule: VoteRule, ballots: Ballots) -> Spans:
    scored, threshold = weighed(rule, ballots), rule.state["threshold"]
    return _winners(scored, ballots, -np.inf if threshold is None else threshold) if len(scored) else scored


def _winners(scored: Spans, ballots: Ballots, threshold: float) -> Spans:
    likely = scored[scored.scores > threshold]  # These seldom overlap, which saves most of the work.
    if len(likely) < 2 or not len((overlaps := Overlaps.on(ballots, likely)).firsts):
        return likely
    return likely[overlaps.resolve(likely.scores)]


def weighed(rule: VoteRule, ballots: Ballots) -> Spans:
    """Every candidate, with its logit."""
    if not any(map(len, ballots.own)):
        return ballots.own[0].with_types(rule.classes)
    state, proposals = rule.state, Proposals.of(ballots.own, rule.state["names"], nested=bool(ballots.nesting))
    if not len(proposals.spans):
        return attrs.evolve(proposals.spans, types=rule.classes)
    if state["record"] and ballots.text is None:
        raise VoteensError("this stacker learned from the words, so it needs the tokens as well as the labels.")
    blocks = np.zeros(len(proposals.spans), dtype=np.int64)
    candidates = TypedCandidates.of(proposals, state["meanings"], blocks, ballots, rule.classes)
    if not len(candidates.spans):
        return candidates.spans
    if state["logistic"]:
        record = state["record"] and Record(**state["record"])
        logits = _logits(state, Evidence.of(candidates, ballots.text, record, spelt=state["spelt"]))
    else:  # No member proposed anything in tuning.
        logits = candidates.by_member[:, 0].sum(axis=1)
    return candidates.spans.with_scores(logits.astype(np.float64, copy=False))


def _logits(state: State, evidence: Evidence) -> Floats:
    logits = logistic_logits(state["logistic"], evidence)
    if not state["trees"]:
        return logits
    return (1 - _TREE_SHARE) * logits + _TREE_SHARE * tree_logits(state["trees"], evidence.numbers)


def _threshold(scored: Spans, ballots: Ballots, gold: Spans, gold_count: float) -> float:
    """F1 is highest when an entity is kept if its chance is above half that F1 (Lipton and others, 2014)."""
    likely = _winners(scored, ballots, -1)
    chance = np.clip(_THRESHOLD_SHARE * 2 * likely.found_in(gold).sum() / max(len(likely) + gold_count, 1), 0.1, 0.5)
    # Members that learned from few entities know little beyond them, so on new text their chances run lower still.
    easing = 0 if ballots.folds is None else _EASING * np.log(_ENOUGH_ENTITIES / max(len(gold), 1))
    return float(np.log(chance / (1 - chance)) - np.clip(easing, 0, _MOST_EASING))


def _trust(lesson: Lesson) -> Floats:
    """`[members, types]`: the share of a member's support for a type that went to right candidates."""
    spans, support = lesson.candidates.spans, lesson.candidates.by_member[:, 0] * lesson.candidates.proposed
    given, earned = (
        np.array([np.bincount(spans.type_ids, each * weight, len(spans.types)) for each in support.T])
        for weight in (1, lesson.right)
    )
    return np.asarray(earned / np.maximum(given, 1))
