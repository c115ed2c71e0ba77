"""The record of words and of whole names in the tuning data: how often each was of each type, or of none.

Words go by their first letters, so that a name shares its record with its inflected forms.
"""

from typing import Self

import attrs
import numpy as np

from voteens import Ints, Spans, Text, without_copies
from voteens_stacker.keys import STEM, Keys, mixed, span_keys, word_keys
from voteens_stacker.proposals import gold_types, runs

_BLOCKS = 20
_LONGEST_WHOLE_DOCUMENT = 0.25
"""The largest share of the text that is kept together as a document. More is likelier a file than a story."""
SEEN, IN_ANY_TYPE = -1, -2


def blocks_of(offsets: Ints, text: Text | None) -> Ints:
    """Each token's block: a run of sentences that ends only with a document, and their copies.

    Neighbours share their names, and a copy would give away every label.
    """
    leaders: Ints = np.arange(len(offsets) - 1)
    places = leaders
    if text is not None:
        text, places, longest_whole = without_copies(text, int(_LONGEST_WHOLE_DOCUMENT * text.sentence_count))
        _, firsts, documents, sizes = np.unique(text.documents, True, True, True)
        leaders = np.where(sizes[documents] <= longest_whole, firsts[documents], np.arange(text.sentence_count))
    return np.repeat(leaders[places] * _BLOCKS // max(len(leaders), 1), np.diff(offsets))


@attrs.frozen(eq=False)
class Record:
    keys: Keys
    """Sorted. Each stands for a word or a name together with a type, with any type, or with nothing."""
    counts: Ints
    by_block: "Record | None" = None
    """The record of each block on its own. It exists only in tuning."""
    blocks: Ints | None = None
    """The block of each token. It exists only in tuning."""

    @classmethod
    def of(cls, text: Text, proposed: Spans, gold: Spans, blocks: Ints) -> Self:
        """A name was of no type where a member proposed it and the gold labels have no such entity."""
        none = len(gold.types)
        words, word_types = word_keys(text.words)[text.word_ids + 1, STEM], np.full(len(text), none)
        owners, tokens = runs(gold.starts, gold.ends)
        word_types[tokens] = gold.type_ids[owners]
        wrong = proposed[gold_types(proposed, gold) == none]
        names = [name_keys(words[runs(each.starts, each.ends)[1]], each) for each in (gold, wrong)]

        things = np.concatenate([words, *names])
        types = np.concatenate([word_types, gold.type_ids, np.full(len(wrong), none)])
        where = np.concatenate([blocks, blocks[gold.starts], blocks[wrong.starts]])
        typed = types != none
        facts = np.concatenate([mixed(things, SEEN), mixed(things[typed], IN_ANY_TYPE), mixed(things, types)[typed]])
        placed = mixed(facts, np.concatenate([where, where[typed], where[typed]]))
        keys, counts = np.unique(facts, return_counts=True)
        return cls(keys, counts.astype(np.int32), cls(*np.unique(placed, return_counts=True)), blocks)

    def tables(self, places: Ints) -> tuple[Keys, Ints, Keys, Ints, Ints]:
        """Its keys and counts; those by block, which are empty but in tuning; and the block of each of these tokens."""
        if self.by_block is None or self.blocks is None:
            return self.keys, self.counts, self.keys[:0], self.counts[:0], np.zeros(len(places), dtype=np.int64)
        of_blocks = self.by_block.keys, self.by_block.counts.astype(np.int32), self.blocks[places].astype(np.int64)
        return self.keys, self.counts, *of_blocks


def name_keys(words: Keys, spans: Spans) -> Keys:
    """From the keys of the spans' words, span after span."""
    return span_keys(words, spans) + cut_keys(spans)


def cut_keys(spans: Spans) -> Keys:
    """A name that cuts a token is another name."""
    if spans.cuts is None:
        return np.zeros(len(spans.starts), dtype=np.int64)
    return np.asarray(spans.cuts @ np.array([2**32, 2**16]), dtype=np.int64)
