"""The token vote, held once for each distinct pattern of labels that the members gave a token."""

import numpy as np
from scipy import sparse

from voteens.base.arrays import Floats, Ints, offsets_of
from voteens.interfaces.ballots import Ballots

# On this grid sums are exact, so a tie is a tie in whatever order it was added up.
_WEIGHT_GRID = 2.0**30


class Patterns:
    """A pattern has a slot for each label proposed in it, in the order in which they win ties.

    Patterns with more slots come first, so those that have an nth slot are always a prefix. The tallies of a vote are
    laid out in layers: the first slot of every contested pattern, then the second of those that have one, and so on.
    """

    def __init__(self, ballots: Ballots, ranking: Ints) -> None:
        """`ranking` lists the members, the one that wins a tie first."""
        label_count = len(ballots.label_set)
        self.labels = _labels_by_member(ballots)
        """`[tokens, members]`. A member that abstains has one more label, the last, which takes no slot."""
        patterns, of_token = _distinct_rows(self.labels, label_count + 1)
        slot_labels, slot_counts = _slots(patterns, ranking, label_count)
        most_slots_first = np.argsort(-slot_counts, kind="stable")
        self.of_token: Ints = np.argsort(most_slots_first)[of_token]
        """Each token's pattern."""
        self.slot_counts = slot_counts[most_slots_first]
        self._slot_labels = slot_labels[most_slots_first]
        self._layer_sizes = _layer_sizes(self.slot_counts)
        contested = patterns[most_slots_first[: self._layer_sizes[0]]]
        self._tally = _tally_matrix(contested, self._slot_labels[: len(contested)], self._layer_sizes)

    def __len__(self) -> int:
        return len(self.slot_counts)

    def winners(self, weights: Floats) -> Ints:
        """`[candidates, members, labels]` weights to the `[patterns, candidates]` winning labels."""
        on_grid = np.rint(weights.reshape(len(weights), -1) * _WEIGHT_GRID)
        leading, *later_layers = np.split(
            self._tally @ np.ascontiguousarray(on_grid.T), np.cumsum(self._layer_sizes[:-1])
        )
        winners = np.repeat(self._slot_labels[:, :1], len(weights), axis=1)
        for slot, challenger in enumerate(later_layers, start=1):
            leader, holders = leading[: len(challenger)], winners[: len(challenger)]
            # Arithmetic in place of a masked assignment, which is several times slower.
            holders += (challenger > leader) * (self._slot_labels[: len(challenger), slot, None] - holders)
            np.maximum(leader, challenger, out=leader)
        return winners


def _labels_by_member(ballots: Ballots) -> Ints:
    encoded = [ballots.label_set.encode(member, ballots.offsets).astype(np.int16) for member in ballots.members]
    labels = np.stack(encoded, axis=1)
    if ballots.abstained is not None:
        labels[ballots.abstained.T] = len(ballots.label_set)
    return labels


def _distinct_rows(labels: Ints, label_count: int) -> tuple[Ints, Ints]:
    """The distinct rows and each token's row. Only the few tokens that members disagree on are sorted."""
    disputed = np.flatnonzero((labels != labels[:, :1]).any(axis=1))
    as_bytes = labels[disputed].view(f"V{labels.shape[1] * labels.itemsize}").ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    unanimous = np.repeat(np.arange(label_count, dtype=labels.dtype)[:, None], labels.shape[1], axis=1)
    of_token = labels[:, 0].astype(np.int64)
    of_token[disputed] = label_count + inverse
    return np.concatenate([unanimous, labels[disputed[first]]]), of_token


def _slots(patterns: Ints, ranking: Ints, label_count: int) -> tuple[Ints, Ints]:
    """`[patterns, slots]`: all labels, by the rank of their best proposer. And how many of them were proposed."""
    rows, unproposed = np.arange(len(patterns)), len(ranking)
    best_rank = np.full((len(patterns), label_count + 1), unproposed, dtype=np.int16)
    for rank in reversed(range(len(ranking))):
        best_rank[rows, patterns[:, ranking[rank]]] = rank
    best_rank = best_rank[:, :-1]
    return np.argsort(best_rank, axis=1, kind="stable").astype(np.int16), (best_rank < unproposed).sum(axis=1)


def _layer_sizes(slot_counts: Ints) -> list[int]:
    """How many patterns have each slot. A unanimous pattern needs no tally, so it is in no layer."""
    return [int((slot_counts > max(slot, 1)).sum()) for slot in range(slot_counts.max())]


def _tally_matrix(patterns: Ints, slot_labels: Ints, layer_sizes: list[int]) -> sparse.csr_array:
    """`[slots in layers, members * labels]`: which weights are added up for each slot."""
    member_count, label_count = patterns.shape[1], slot_labels.shape[1]
    is_cast = patterns < label_count
    slot_of_vote = np.take_along_axis(np.argsort(slot_labels, axis=1), patterns * is_cast, axis=1)
    tally_of_vote = offsets_of(layer_sizes)[slot_of_vote * is_cast] + np.arange(len(patterns))[:, None]
    weight_of_vote = np.arange(member_count) * label_count + patterns
    return sparse.csr_array(
        (np.ones(is_cast.sum()), (tally_of_vote[is_cast], weight_of_vote[is_cast])),
        shape=(sum(layer_sizes), member_count * label_count),
    )
