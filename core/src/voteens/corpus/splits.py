"""Seeded splits of a corpus's sentences.

Sentences are dealt in blocks, and documents stay whole. Dealt singly, sentences would put each story's names on both
sides and flatter the score; cut into a few long runs, the parts would differ in topic more than a dev set does.
Only originals are dealt, and each copy goes where its original went.
"""

import numpy as np

from voteens.base.arrays import Bools, Ints, ranges
from voteens.base.errors import VoteensError
from voteens.corpus.blocks import block_edges, block_size, may_start_part
from voteens.corpus.copies import without_copies
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text

_LEAST_BLOCKS_IN_A_PART = 4
_LEAST_DOCUMENTS_IN_A_PART = 2
_BALANCING_DRAWS = 200
_ALL_COPIES = "the labelled data is copies of one text, so none of it can be held out. Label some other text."


def deal_folds(text: Text, folds: int, rng: np.random.Generator) -> Ints:
    """Each sentence's fold. The last ones are empty only if there are too few different sentences or documents."""
    text, places, longest_whole = without_copies(text, text.sentence_count // folds // _LEAST_DOCUMENTS_IN_A_PART)
    size = block_size(text.sentence_count // folds, _LEAST_BLOCKS_IN_A_PART)
    lengths = np.diff(block_edges(text, size, longest_whole))
    fold_of, filled = np.zeros(len(lengths), dtype=np.int64), np.zeros(folds, dtype=np.int64)
    for block in np.argsort(rng.permutation(len(lengths))):
        fold_of[block] = filled.argmin()
        filled[fold_of[block]] += max(lengths[block], size)
    if folds > 1 and not fold_of.any():
        raise VoteensError(_ALL_COPIES)
    return np.repeat(fold_of, lengths)[places]


def hold_out(text: Text, held_count: int, rng: np.random.Generator, balanced: Spans | None = None) -> tuple[Ints, Ints]:
    """The sentences that stay and those held out, each in their order.

    As many are held as whole documents allow. Given entities to be `balanced`, it is the one of many draws that shares
    out each type most nearly as it does the sentences.
    """
    originals, places, longest_whole = without_copies(text, held_count // _LEAST_DOCUMENTS_IN_A_PART)
    size = block_size(held_count * originals.sentence_count // text.sentence_count, _LEAST_BLOCKS_IN_A_PART)
    edges, may_start = block_edges(originals, size, longest_whole), may_start_part(originals, longest_whole)
    if may_start.sum() < 2:
        raise VoteensError(_ALL_COPIES)
    with_copies = np.bincount(places)

    def draw() -> Bools:
        order = np.argsort(rng.permutation(len(edges) - 1))
        shuffled = ranges(edges[order], edges[order + 1])
        cuts = np.flatnonzero(may_start[shuffled])[1:]
        counts = np.cumsum(with_copies[shuffled])[cuts - 1]
        held = np.zeros(originals.sentence_count, dtype=bool)
        held[shuffled[: cuts[np.abs(counts - held_count).argmin()]]] = True
        return held[places]

    if balanced is None:
        held = draw()
    else:
        sentences, share = text.sentence_ids[balanced.starts], held_count / text.sentence_count
        draws = (draw() for _ in range(_BALANCING_DRAWS))
        held = min(draws, key=lambda drawn: _skew(balanced.type_ids, drawn[sentences], share))
    return np.flatnonzero(~held), np.flatnonzero(held)


def take_share(text: Text, share: float, rng: np.random.Generator) -> Ints:
    """As near a share of the sentences as whole documents allow. From one seed, a larger share holds a smaller one."""
    originals, places, longest_whole = without_copies(text, text.sentence_count // _LEAST_BLOCKS_IN_A_PART)
    edges = block_edges(originals, block_size(originals.sentence_count, least_blocks=100), longest_whole)
    turns = np.repeat(rng.permutation(len(edges) - 1), np.diff(edges))[places]
    return np.flatnonzero(turns <= np.abs(np.bincount(turns).cumsum() - share * len(turns)).argmin())


def _skew(type_ids: Ints, is_held: Bools, share: float) -> float:
    """How far both sides' counts of each type are from their due. Square roots give rare types their say."""
    totals, held = np.bincount(type_ids), np.bincount(type_ids, weights=is_held)
    found, due = np.stack([held, totals - held]), np.outer([share, 1 - share], totals)
    return float(((np.sqrt(found) - np.sqrt(due)) ** 2).sum())
