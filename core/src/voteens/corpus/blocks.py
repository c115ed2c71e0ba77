"""Runs of sentences that stay together in splits, folds and the bootstrap, because neighbours share their names."""

import numpy as np

from voteens.base.arrays import Bools, Ints
from voteens.corpus.text import Text

_BLOCK_SENTENCES = 50


def block_size(sentence_count: int, least_blocks: int) -> int:
    """The usual size, or less where that would give too few blocks."""
    return min(_BLOCK_SENTENCES, max(sentence_count // least_blocks, 1))


def block_edges(text: Text, size: int, longest_whole: int) -> Ints:
    """The first sentence of each block, and then the number of sentences.

    A document of more than `longest_whole` sentences is cut every `size`. Short ones are joined with the next up to
    `size`, as they are often the lines or paragraphs of one story.
    """
    count = text.sentence_count
    places = _places_in_documents(text)
    allowed = np.append(np.flatnonzero(may_start_part(text, longest_whole) & (places % size == 0)), count)
    edges = [0]
    while edges[-1] < count:
        edges.append(int(allowed[np.searchsorted(allowed, min(edges[-1] + size, count))]))
    return np.array(edges)


def may_start_part(text: Text, longest_whole: int) -> Bools:
    """For each sentence, whether it starts a document or is in one too long to be kept whole."""
    firsts = _places_in_documents(text) == 0
    lengths = np.diff(np.flatnonzero(firsts), append=text.sentence_count)
    return np.asarray(firsts | np.repeat(lengths > longest_whole, lengths))


def _places_in_documents(text: Text) -> Ints:
    sentences = np.arange(text.sentence_count)
    is_first = np.diff(text.documents, prepend=text.documents[:1]) != 0
    return np.asarray(sentences - np.maximum.accumulate(np.where(is_first, sentences, 0)))
