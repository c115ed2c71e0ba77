"""The token vote, held once for each distinct pattern of labels that the members gave a token."""

import numpy as np
from scipy import sparse

from voteens.arrays import Floats, Ints
from voteens.interfaces.encoding import Ballots

# On this grid sums are exact, so a tie is a tie in whatever order it was added up.
_WEIGHT_GRID = 2.0**30


class Patterns:
    """A pattern has a slot for each label proposed in it, in the order in which they win ties.

    Patterns with more slots come first, so those that have an nth slot are always a prefix.
    """

    def __init__(self, ballots: Ballots, ranking: Ints) -> None:
        """`ranking` lists the members, the one that wins a tie first."""
        label_count, member_count = len(ballots.label_set), len(ballots.members)
        self.labels = np.stack(
            [ballots.label_set.encode(member, ballots.offsets).astype(np.int16) for member in ballots.members], axis=1
        )
        """`[tokens, members]`."""
        patterns, of_token = _distinct_rows(self.labels, label_count)
        rows = np.arange(len(patterns))
        best_rank = np.full((len(patterns), label_count), member_count, dtype=np.int16)
        for rank in reversed(range(member_count)):
            best_rank[rows, patterns[:, ranking[rank]]] = rank
        slot_counts = (best_rank < member_count).sum(axis=1)
        order = np.argsort(-slot_counts, kind="stable")
        patterns, best_rank, self.slot_counts = patterns[order], best_rank[order], slot_counts[order]
        self.of_token: Ints = np.argsort(order)[of_token]
        self._slot_labels = np.argsort(best_rank, axis=1, kind="stable").astype(np.int16)

        # A unanimous pattern needs no tally.
        self._layer_sizes = [int((self.slot_counts > max(slot, 1)).sum()) for slot in range(self.slot_counts[0])]
        contested = patterns[: self._layer_sizes[0]]
        slot_of_vote = np.take_along_axis(np.argsort(self._slot_labels[: len(contested)], axis=1), contested, axis=1)
        tally_rows = np.cumsum([0, *self._layer_sizes])[slot_of_vote] + rows[: len(contested), None]
        genes = np.arange(member_count) * label_count + contested
        self._tally = sparse.csr_array(
            (np.ones(genes.size), (tally_rows.ravel(), genes.ravel())),
            shape=(sum(self._layer_sizes), member_count * label_count),
        )

    def __len__(self) -> int:
        return len(self.slot_counts)

    def winners(self, weights: Floats) -> Ints:
        """`[candidates, members, labels]` weights to the `[patterns, candidates]` winning labels."""
        tallies = self._tally @ np.ascontiguousarray(np.rint(weights.reshape(len(weights), -1) * _WEIGHT_GRID).T)
        winners = np.repeat(self._slot_labels[:, :1], len(weights), axis=1)
        start = self._layer_sizes[0]
        for slot, size in enumerate(self._layer_sizes[1:], start=1):
            challenger, leader = tallies[start : start + size], tallies[:size]
            winners[:size] += (challenger > leader) * (self._slot_labels[:size, slot, None] - winners[:size])
            np.maximum(leader, challenger, out=leader)
            start += size
        return winners


def _distinct_rows(labels: Ints, label_count: int) -> tuple[Ints, Ints]:
    """The distinct rows and each token's row. Only the few tokens that members disagree on are sorted."""
    disputed = np.flatnonzero((labels != labels[:, :1]).any(axis=1))
    as_bytes = labels[disputed].view(f"V{labels.shape[1] * labels.itemsize}").ravel()
    _, first, inverse = np.unique(as_bytes, return_index=True, return_inverse=True)
    unanimous = np.repeat(np.arange(label_count, dtype=labels.dtype)[:, None], labels.shape[1], axis=1)
    of_token = labels[:, 0].astype(np.int64)
    of_token[disputed] = label_count + inverse
    return np.concatenate([unanimous, labels[disputed[first]]]), of_token
