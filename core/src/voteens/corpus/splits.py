"""Seeded splits of a corpus's sentences.

Sentences are dealt in blocks. Dealt singly, they would put each story's names on both sides and flatter the score;
cut into a few long runs, the parts would differ in topic more than a dev set does.
"""

import numpy as np

from voteens.base.arrays import Ints
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text

_BLOCK_SENTENCES = 50
_LEAST_BLOCKS_IN_A_PART = 4


def deal_folds(text: Text, folds: int, rng: np.random.Generator) -> Ints:
    """Each sentence's fold. None is empty, given a sentence for each."""
    blocks = _blocks(text.sentence_count, text.sentence_count // folds)
    return np.asarray(rng.permutation(blocks[-1] + 1)[blocks] % folds)


def hold_out(text: Text, held_count: int, rng: np.random.Generator, balanced: Spans | None = None) -> tuple[Ints, Ints]:
    """The sentences that stay and those held out, each in their order."""
    blocks = _blocks(text.sentence_count, held_count)
    shuffled = np.argsort(rng.permutation(blocks[-1] + 1)[blocks], kind="stable")
    return np.sort(shuffled[held_count:]), np.sort(shuffled[:held_count])


def _blocks(sentence_count: int, part_size: int) -> Ints:
    return np.arange(sentence_count) // min(_BLOCK_SENTENCES, max(part_size // _LEAST_BLOCKS_IN_A_PART, 1))
