"""The record of words and of whole names in the tuning data: how often each was of each type, or of none."""

from typing import Self

import attrs
import numpy as np

from voteens import Floats, Ints, Spans, Text
from voteens_stacker.keys import WORD, Keys, looked_up, mixed, span_keys, token_keys
from voteens_stacker.proposals import gold_types, runs

_BLOCKS = 20
_LONGEST_WHOLE_DOCUMENT = 0.25
"""As a share of the text. A longer one is more likely a file than a story."""
_SEEN, _IN_ANY_TYPE = -1, -2


def blocks_of(offsets: Ints, text: Text | None) -> Ints:
    """Each token's block: a run of sentences, which ends only with a document. Neighbours share their names."""
    count = len(offsets) - 1
    leaders = np.arange(count)
    if text is not None:
        _, firsts, documents, sizes = np.unique(text.documents, True, True, True)
        leaders = np.where(sizes[documents] <= _LONGEST_WHOLE_DOCUMENT * count, firsts[documents], leaders)
    return np.repeat(leaders * _BLOCKS // max(count, 1), np.diff(offsets))


@attrs.frozen(eq=False)
class Record:
    keys: Keys
    """Sorted. Each stands for a word or a name together with a type, with any type, or with nothing."""
    counts: Ints
    by_block: "Record | None" = None
    """In tuning, the same for each block on its own."""
    blocks: Ints | None = None
    """In tuning, each token's."""

    @classmethod
    def of(cls, text: Text, proposed: Spans, gold: Spans, blocks: Ints) -> Self:
        """A name was of no type where a member proposed it and the gold labels have no such entity."""
        none = len(gold.types)
        words, word_types = token_keys(text, np.arange(len(text)))[:, WORD], np.full(len(text), none)
        owners, tokens = runs(gold.starts, gold.ends)
        word_types[tokens] = gold.type_ids[owners]
        wrong = proposed[gold_types(proposed, gold) == none]
        names = [name_keys(words[runs(each.starts, each.ends)[1]], each) for each in (gold, wrong)]

        things = np.concatenate([words, *names])
        types = np.concatenate([word_types, gold.type_ids, np.full(len(wrong), none)])
        where = np.concatenate([blocks, blocks[gold.starts], blocks[wrong.starts]])
        typed = types != none
        facts = np.concatenate([mixed(things, _SEEN), mixed(things[typed], _IN_ANY_TYPE), mixed(things, types)[typed]])
        placed = mixed(facts, np.concatenate([where, where[typed], where[typed]]))
        keys, counts = np.unique(facts, return_counts=True)
        return cls(keys, counts.astype(np.int32), cls(*np.unique(placed, return_counts=True)), blocks)

    def history(self, things: Keys, types: Ints, places: Ints) -> Floats:
        """`[things, 3]`: how often each was of its type, of another and of none; in tuning, outside its place's block."""
        facts = mixed(things[:, None], np.column_stack([types, np.full((len(types), 2), (_IN_ANY_TYPE, _SEEN))]))
        counts = looked_up(self.keys, self.counts, facts).astype(np.float32)
        if self.by_block and self.blocks is not None:
            counts -= looked_up(self.by_block.keys, self.by_block.counts, mixed(facts, self.blocks[places, None]))
        counts[:, 1:] -= counts[:, :-1].copy()
        return counts


def name_keys(words: Keys, spans: Spans) -> Keys:
    """From the keys of the spans' words, span after span. A name that cuts a token is another name."""
    keys = span_keys(words, spans)
    return keys if spans.cuts is None else keys + spans.cuts[:, 0] * 2**32 + spans.cuts[:, 1] * 2**16
