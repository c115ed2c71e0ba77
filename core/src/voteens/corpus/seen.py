"""A record of the sentences that a model learned from, which tells new text from old and holds none of the words."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Bools, Ints
from voteens.corpus.blocks import may_start_part
from voteens.corpus.copies import is_boilerplate
from voteens.corpus.corpus import Corpus
from voteens.corpus.letters import Letters
from voteens.corpus.masking import masked
from voteens.corpus.text import Text

_FEWEST_LETTERS = 12
_TOO_SHORT = 0
_LONGEST_DOCUMENT = 200
"""The most sentences in a document that is judged whole. A longer one is more likely a file than a story."""
_SHARED_BY_CHANCE = 0.5
"""Of a document's letters. Different clinical cases share up to a third, even without the boilerplate."""


@attrs.frozen(eq=False)
class Seen:
    hashes: Ints
    boilerplate: Ints
    """The hashes of the lines that any text of this kind has."""

    @classmethod
    def of(cls, texts: Sequence[Text]) -> Self:
        hashes = np.concatenate(list(map(hashes_of, texts)))
        is_common = is_boilerplate(Text.join(list(map(masked, texts))))
        return cls(np.unique(hashes[~is_common]), np.unique(hashes[is_common]))

    def among(self, corpus: Corpus, *, by_document: bool = True) -> Bools:
        """Whether each sentence was seen. None is in a document that shares no more than new documents do."""
        text = corpus.text
        hashes, count = hashes_of(text), text.sentence_count
        tells = (hashes != _TOO_SHORT) & ~np.isin(hashes, self.boilerplate)
        if not tells.any():
            return np.zeros(count, dtype=bool)
        is_seen, letters = np.isin(hashes, self.hashes), np.diff(Letters.of(text).sentences) * tells
        if by_document:
            # A file of tokens that marks no documents is not one.
            longest = _LONGEST_DOCUMENT if corpus.raw else min(_LONGEST_DOCUMENT, count - 1)
            units = np.cumsum(may_start_part(text, longest)) - 1
            is_seen &= (np.bincount(units, letters * is_seen) > _SHARED_BY_CHANCE * np.bincount(units, letters))[units]
        # A line that tells nothing was seen if its neighbours were. Those in other documents are put far away.
        places = np.arange(count) + 1000.0 * count * np.cumsum(may_start_part(text, count))
        return np.asarray(np.interp(places, places[tells], is_seen[tells].astype(float)) > 0.99)


def hashes_of(text: Text) -> Ints:
    """48 bits for the letters of each sentence. It is masked, so a guess at a number or address cannot be checked."""

    def hashed(line: str) -> int:
        digest = blake2b(line.encode(errors="replace"), digest_size=6).digest()
        return int.from_bytes(digest) if len(line) >= _FEWEST_LETTERS else _TOO_SHORT

    letters = Letters.of(masked(text))
    return np.fromiter(map(hashed, letters.pieces(letters.sentences)), np.int64)
