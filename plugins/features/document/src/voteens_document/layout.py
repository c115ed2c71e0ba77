"""Where each token stands in its document: its line, its field, and its word's other mention."""

from functools import cached_property

import attrs
import numpy as np

from voteens import Ints, Text

LINE_START = 3
"""Among `Text.gaps`."""
_COLONS = frozenset(":：፦៖")
_LONGEST_VALUE = 8
"""In tokens. Further from its colon, a token is in running text rather than in a field."""


@attrs.frozen(eq=False, slots=False)
class Layout:
    """Words are numbered by their place in `names`, whose last, the empty string, stands for no word."""

    text: Text
    is_by_sentence: bool
    """Whether each sentence is taken as a document of its own."""

    @cached_property
    def _folded(self) -> tuple[list[str], Ints]:
        number_of: dict[str, int] = {}
        numbers = [number_of.setdefault(word.casefold(), len(number_of)) for word in self.text.words]
        return [*number_of, ""], np.array(numbers, dtype=np.int64)[self.text.word_ids]

    @property
    def names(self) -> list[str]:
        """The distinct words, whatever their case."""
        return self._folded[0]

    @property
    def words(self) -> Ints:
        return self._folded[1]

    @property
    def nothing(self) -> int:
        return len(self.names) - 1

    @cached_property
    def documents(self) -> Ints:
        """Each token's, as a number."""
        sentences = self.text.sentence_ids.astype(np.int64)
        return sentences if self.is_by_sentence else self.text.documents[sentences]

    @cached_property
    def line_starts(self) -> Ints:
        """The place of the first token of each token's line. Where there are tokens alone, a sentence is a line."""
        text = self.text
        if text.gaps is None:
            return text.offsets[text.sentence_ids]
        return _latest((text.gaps == LINE_START) | (np.diff(self.documents, prepend=-1) != 0))

    @cached_property
    def _after_colons(self) -> Ints:
        """The place of the token that follows the latest colon."""
        is_colon = np.array([name in _COLONS for name in self.names])[self.words]
        return _latest(np.roll(is_colon, 1))

    @cached_property
    def fields(self) -> Ints:
        """The word before the latest colon of each token's line."""
        places = self._after_colons - 2
        return np.where(places >= self.line_starts, self.words[places.clip(min=0)], self.nothing)

    @cached_property
    def short_fields(self) -> Ints:
        """`fields`, for tokens that are near their colon."""
        is_near = np.arange(len(self.text)) - self._after_colons < _LONGEST_VALUE
        return np.where(is_near, self.fields, self.nothing)

    @cached_property
    def other_mentions(self) -> Ints:
        """The place of another token of the same word and document, or -1: the first in a field, or else the first."""
        keys = self.documents * len(self.names) + self.words
        order = np.lexsort((self.short_fields == self.nothing, keys))
        leads = np.diff(keys[order], prepend=-1) != 0
        partners = order[np.where(leads, np.arange(1, len(keys) + 1) % max(len(keys), 1), _latest(leads))]
        others = np.empty_like(order)
        others[order] = np.where((keys[partners] == keys[order]) & (partners != order), partners, -1)
        return others


def _latest(flags: np.ndarray) -> Ints:
    """For each place, the last one up to it that is flagged, or 0."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), 0))
