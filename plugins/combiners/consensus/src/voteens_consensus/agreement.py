"""How far the members agree, over the text that they share and no other."""

from collections.abc import Sequence

import numpy as np

from voteens import Ballots, Corpus
from voteens_consensus.poll import Mask, Poll

_RESAMPLES = 1000
_LEAST_DOCUMENTS = 8
_MOST_BLOCKS = 500


def shared_text(ballots: Ballots) -> Mask:
    """`[members, members]`: whether both answered some sentence."""
    from scipy.sparse import csr_array

    if ballots.abstained is None:
        return np.ones((len(ballots.members),) * 2, dtype=bool)
    answered = csr_array(~ballots.abstained[:, ballots.offsets[:-1]])
    return np.asarray((answered @ answered.T).toarray() > 0)


def pairwise_agreement(poll: Poll, names: Sequence[str], meet: Mask) -> dict[str, dict[str, float]]:
    """The F1 of each member against each other one. A pair that shares no text is left out."""
    shared, offered = poll.in_pairs()
    f1 = np.where(offered > 0, 200 * shared / np.maximum(offered, 1), 100).round(2).tolist()
    places = [np.flatnonzero(row).tolist() for row in meet]
    return {name: {names[at]: f1[row][at] for at in places[row]} for row, name in enumerate(names)}


def overall_agreement(poll: Poll, corpus: Corpus) -> tuple[float, float, float] | None:
    """The F1 of all pairs together, and its 95% interval over documents. None if no entity is in shared text."""
    proposers, present = poll.by_candidate(poll.proposed), poll.by_candidate(np.ones(len(poll.member)))
    terms = np.stack([proposers * (proposers - 1), proposers * (present - 1)])
    if not terms[1].any():
        return None
    text = corpus.text
    has_documents = len(np.unique(text.documents)) >= _LEAST_DOCUMENTS
    units = np.unique(text.documents, return_inverse=True)[1] if has_documents else np.arange(text.sentence_count)
    # Neighbours are often on one subject and by the same people, so many units are drawn in blocks.
    blocks = units * min(_MOST_BLOCKS, units.max() + 1) // (units.max() + 1)
    agreed, offered = (np.bincount(blocks[text.sentence_ids[poll.candidates.starts]], each) for each in terms)
    agreed, offered = agreed[offered > 0], offered[offered > 0]
    draws = np.random.default_rng(0).integers(len(offered), size=(_RESAMPLES, len(offered)))
    low, high = np.percentile(100 * agreed[draws].sum(axis=1) / offered[draws].sum(axis=1), [2.5, 97.5]).round(2)
    return round(float(100 * agreed.sum() / offered.sum()), 2), float(low), float(high)
