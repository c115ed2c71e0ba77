"""Which sentences repeat which. Splits, folds, the bootstrap and the stacker all keep copies together by this."""

from collections import Counter
from itertools import chain, pairwise

import numpy as np

from voteens.base.arrays import Bools, Ints
from voteens.corpus.blocks import may_start_part
from voteens.corpus.letters import Letters
from voteens.corpus.text import Text, has_words

_SHORT_LINE = 30
"""The most letters in a short line. Different documents share such lines by chance."""
_MOST_COPIES = 10
"""A line that recurs more often, in different documents or as a short line, will recur in new text too."""


def sentence_numbers(text: Text) -> Ints:
    """A number for each sentence, the same for those with the same letters. Bare labels have no copies."""
    letters, known = Letters.of(text), dict[str, int]()
    numbers = (known.setdefault(each, len(known)) for each in letters.pieces(letters.sentences))
    return text.memo("numbers", lambda: np.fromiter(numbers if has_words(text) else range(text.sentence_count), int))


def is_boilerplate(text: Text) -> Bools:
    numbers, is_short = sentence_numbers(text), np.diff(Letters.of(text).sentences) <= _SHORT_LINE
    return np.asarray(np.where(is_short, np.bincount(numbers)[numbers], _different_documents(text)) > _MOST_COPIES)


def is_copy(text: Text) -> Bools:
    """Whether each sentence repeats an earlier one, other than as different documents share a line."""
    _, places, _ = without_copies(text, text.sentence_count // 10)
    _, firsts = np.unique(places * text.sentence_count + sentence_numbers(text), return_index=True)
    return ~np.isin(np.arange(text.sentence_count), firsts)


def without_copies(text: Text, longest_whole: int) -> tuple[Text, Ints, int]:
    """Set copies aside, so that a text can be dealt into parts with each copy beside its original.

    Returns the text of the originals, each sentence's place among them, and `longest_whole` adjusted for the shorter
    text. Deal the originals, and index the result by the places. A document of up to `longest_whole` sentences
    stays together.
    """
    is_common = is_boilerplate(text)
    distinct = len(np.unique(sentence_numbers(text)[~is_common])) + int(is_common.sum())
    longest_whole = max(longest_whole * distinct // max(text.sentence_count, 1), 1)
    kept, places = np.unique(_originals(text, longest_whole), return_inverse=True)
    return (text if len(kept) == text.sentence_count else text.select(kept)), places, longest_whole


def _originals(text: Text, longest_whole: int) -> Ints:
    """For each sentence, the one that it must stay with: itself, unless it or its document repeats another.

    A document of up to `longest_whole` sentences follows the one with which it shares most, if that is over half of
    it, or is a long sentence and their group stays that small. One that is pieced together from several, and any
    longer one, goes sentence by sentence. Boilerplate ties nothing together.
    """
    numbers, is_common = sentence_numbers(text), is_boilerplate(text)
    leaders = np.arange(text.sentence_count)
    units = np.cumsum(may_start_part(text, longest_whole)) - 1
    sizes = np.bincount(units)
    # The original is the copy in the longest document, so that an excerpt follows its source.
    order = np.argsort(-sizes[units], kind="stable")
    sources = np.where(is_common, leaders, order[np.unique(numbers[order], return_index=True)[1]][numbers])
    # The more documents have a sentence, the less it says that two of them are one.
    weights = np.diff(Letters.of(text).sentences) * ~is_common / (_different_documents(text) - 1).clip(1)
    is_borrowed, is_alone, group_sizes = units[sources] != units, sizes[units] == 1, sizes.copy()
    for unit in dict.fromkeys(units[order][(is_borrowed & ~is_alone)[order]].tolist()):
        own = np.arange(*np.searchsorted(units, [unit, unit + 1]))
        shared = Counter[int]()
        for sentence in own[is_borrowed[own]]:
            shared[units[sources[sentence]]] += weights[sentence]
        [(nearest, most)], half = shared.most_common(1), weights[own].sum() / 2
        leader = leaders[sources[own][units[sources[own]] == nearest][0]]
        if most > half:
            leaders[own] = leader
        elif shared.total() > half:
            leaders[own] = leaders[sources[own]]
        elif most > _SHORT_LINE and group_sizes[units[leader]] + len(own) <= longest_whole:
            leaders[own] = leader
            group_sizes[units[leader]] += len(own)
    leaders[is_alone] = leaders[sources[is_alone]]
    return leaders


def _different_documents(text: Text) -> Ints:
    """How many documents have each sentence. Copies of a document count as one."""
    numbers, firsts = sentence_numbers(text), np.flatnonzero(may_start_part(text, text.sentence_count)).tolist()
    different = {frozenset(numbers[start:end].tolist()) for start, end in pairwise([*firsts, len(numbers)])}
    return np.bincount(np.fromiter(chain.from_iterable(different), np.int64))[numbers]
