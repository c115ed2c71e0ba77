"""The span vote: a logistic model of whether a proposed entity is right, from who is for it and who against.

The genes, in order: a weight for each member and type; for each member, a weight for its proposing an overlapping
entity of the same type, and one for another type; a bias for each type; and the threshold, as a logit.
"""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from voteens.base.arrays import Bools, Floats, Ints, ranges
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.encoding import VoteSpace
from voteens.voting.candidates import Candidates, Overlaps
from voteens.voting.token_rules import member_f1

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GENE_BOUND = 8.0
_RIVAL_KINDS = 2
_BIAS_PENALTY = 0.1


def span_vote(rule: VoteRule, ballots: Ballots) -> Spans:
    """An entity's score is its logit."""
    if not any(map(len, ballots.members)):
        return ballots.members[0]
    scored, overlaps = _weighed(rule, ballots)
    return scored[overlaps.resolve(scored.scores, _threshold(ballots, rule.state["threshold"]))]


def span_candidates(rule: VoteRule, ballots: Ballots) -> Spans:
    return _weighed(rule, ballots)[0]


def _weighed(rule: VoteRule, ballots: Ballots) -> tuple[Spans, Overlaps]:
    candidates = Candidates.of(ballots.members)
    overlaps = Overlaps.on(ballots, candidates.spans)
    spans, rivals = candidates.spans, _rivals(candidates, overlaps)
    trust, bias = _support(candidates, ballots) * rule.weights.T[spans.type_ids], rule.state["bias"][spans.type_ids]
    # The terms of `_evidence`, in its order. A running sum has the same bits whatever else is in the batch.
    scores = np.concatenate([trust, rivals * rule.state["rivals"], bias[:, None]], axis=1).cumsum(axis=1)[:, -1]
    return Spans(spans.starts, spans.ends, spans.type_ids, spans.types, scores, cuts=spans.cuts), overlaps


def span_majority(ballots: Ballots) -> VoteRule:
    """Keeps the entities that more than half of the members proposed."""
    return _rule(ballots, _majority_genes(ballots, weight=1.0))


def span_space(ballots: Ballots, gold: Spans, *, shrinkage: float, pooling: float) -> VoteSpace:
    from scipy import special

    candidates = Candidates.of(ballots.members)
    evidence = _evidence(candidates, Overlaps.on(ballots, candidates.spans), ballots)
    right = candidates.spans.found_in(gold)
    sample, counts = _distinct_clusters(candidates, right, ballots.abstained_on(candidates.spans))
    evidence, right, overlaps = evidence[sample], right[sample], Overlaps.on(ballots, candidates.spans[sample])
    tallies = np.stack([counts * right, counts]).astype(np.float32)

    def count(population: Floats) -> tuple[Ints, Ints]:
        kept = overlaps.resolve(evidence @ population[:, :-1].T, _threshold(ballots, population[:, -1]))
        correct, proposed = (tallies @ kept.astype(np.float32)).astype(np.int64)
        return correct, proposed

    # F1 is highest when an entity is kept if its chance is above half that F1 (Lipton and others, 2014).
    threshold = float(special.logit(np.clip(member_f1(ballots, gold).max() / 2, 0.01, 0.5)))
    start = _majority_genes(ballots, weight=min(1.0, 6 / len(ballots.members)))
    bound = np.full(len(start), _GENE_BOUND)
    return VoteSpace(
        lower=-bound,
        upper=bound,
        count=count,
        rule=lambda genes: _rule(ballots, genes),
        starts=start[None],
        loss=_loss(ballots, evidence, right, counts, threshold, shrinkage, pooling),
    )


def _loss(
    ballots: Ballots,
    evidence: "csr_array",
    right: Bools,
    counts: Ints,
    threshold: float,
    shrinkage: float,
    pooling: float,
) -> Callable[[Floats], tuple[float, Floats]]:
    from scipy import special

    transposed, total = evidence.T.tocsr(), max(int(counts.sum()), 1)

    def loss(genes: Floats) -> tuple[float, Floats]:
        logits = evidence @ genes[:-1]
        value = float(counts @ (np.logaddexp(0, logits) - right * logits))
        gradient = np.append(transposed @ (counts * (special.expit(logits) - right)), 0.0)
        trust, rivals, bias, gap = _parts(ballots, genes)
        overall = trust.mean(axis=1, keepdims=True)
        # A rare type has little evidence of its own, so its weights are drawn toward the member's overall one.
        trust_pull = pooling * (trust - overall) + shrinkage * overall / trust.shape[1]
        gap -= threshold
        pull = np.concatenate([trust_pull.ravel(), shrinkage * rivals, _BIAS_PENALTY * bias])
        value += (float(pull @ genes[:-1]) + 0.1 * total * gap**2) / 2
        return value / total, (gradient + np.append(pull, 0.1 * total * gap)) / total

    return loss


def _evidence(candidates: Candidates, overlaps: Overlaps, ballots: Ballots) -> "csr_array":
    """`[candidates, genes but the threshold]`: which weights count toward each candidate's score."""
    from scipy import sparse

    type_ids, type_count = candidates.spans.type_ids, len(candidates.spans.types)
    size, member_count = candidates.places.shape
    support = _support(candidates, ballots)
    rows, members = np.nonzero(support)
    trust = sparse.csr_array(
        (support[rows, members].astype(np.float64), (rows, members * type_count + type_ids[rows])),
        shape=(size, member_count * type_count),
    )
    rivals = sparse.csr_array(_rivals(candidates, overlaps))
    bias = sparse.csr_array((np.ones(size), (np.arange(size), type_ids)), shape=(size, type_count))
    return sparse.hstack([trust, rivals, bias], format="csr", dtype=np.float64).sorted_indices()


def _rivals(candidates: Candidates, overlaps: Overlaps) -> Bools:
    """`[candidates, 2 * members]`: whether each proposed an overlapping entity of its type; then of another type."""
    (size, member_count), type_ids = candidates.places.shape, candidates.spans.type_ids
    rivals = np.zeros((size, _RIVAL_KINDS * member_count), dtype=bool)
    if len(overlaps.firsts):
        one, other = np.append(overlaps.firsts, overlaps.seconds), np.append(overlaps.seconds, overlaps.firsts)
        pairs, members = candidates.proposed_by[other].nonzero()
        rivals[one[pairs], members + member_count * (type_ids[one] != type_ids[other])[pairs]] = True
    return rivals


def _support(candidates: Candidates, ballots: Ballots) -> Bools | Floats:
    """`[candidates, members]`. A member that abstains is taken to side as those that answered do, share for share."""
    if ballots.abstained is None:
        return candidates.proposed_by
    silent = ballots.abstained_on(candidates.spans) & ~candidates.proposed_by
    share = candidates.proposed_by.sum(axis=1, keepdims=True) / (~silent).sum(axis=1, keepdims=True)
    return np.where(silent, share, candidates.proposed_by)


def _distinct_clusters(candidates: Candidates, right: Bools, abstained: Bools) -> tuple[Ints, Ints]:
    """The candidates of one example of each distinct cluster of overlapping ones, and how often each stands."""
    spans = candidates.spans
    if not len(spans):
        return spans.starts, spans.starts
    opens = spans.starts >= np.insert(np.maximum.accumulate(spans.ends)[:-1], 0, 0)
    bounds = np.append(np.flatnonzero(opens), len(spans))
    origin = spans.starts[bounds[np.cumsum(opens) - 1]]
    proposers = np.packbits(np.hstack([candidates.proposed_by, abstained]), axis=1)
    described = np.column_stack(
        [spans.starts - origin, spans.ends - origin, spans.all_cuts(), spans.type_ids, right, proposers]
    )
    example_of: dict[bytes, tuple[int, int]] = {}
    examples = Counter(
        example_of.setdefault(described[start:end].tobytes(), (start, end)) for start, end in pairwise(bounds.tolist())
    )
    starts, ends = np.array(list(examples)).T
    return ranges(starts, ends), np.repeat(list(examples.values()), ends - starts)


def _threshold(ballots: Ballots, tuned: Floats | float) -> Floats | float:
    # In the tokens task every token needs a label, however doubtful.
    return tuned if ballots.label_set.has_outside else -np.inf


def _parts(ballots: Ballots, genes: Floats) -> tuple[Floats, Floats, Floats, float]:
    members, types = len(ballots.members), len(ballots.label_set.types)
    trust, rivals, bias = np.split(genes[:-1], np.cumsum([members * types, members * _RIVAL_KINDS]))
    return trust.reshape(members, types), rivals, bias, float(genes[-1])


def _rule(ballots: Ballots, genes: Floats) -> VoteRule:
    trust, rivals, bias, threshold = _parts(ballots, genes)
    state = {"rivals": rivals, "bias": bias, "threshold": threshold}
    return VoteRule(tuple(range(len(trust))), ballots.label_set.types, trust, state)


def _majority_genes(ballots: Ballots, weight: float) -> Floats:
    members, types = len(ballots.members), len(ballots.label_set.types)
    trust, bias = np.full(members * types, weight), np.full(types, -weight * (members / 2 + 0.25))
    return np.concatenate([trust, np.zeros(members * _RIVAL_KINDS), bias, [0.0]])
