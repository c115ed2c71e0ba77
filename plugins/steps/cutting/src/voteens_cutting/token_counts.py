"""How often a corpus has a mark inside a token, and how often beside one."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import regex

from voteens import Text, TokenConventions

_ADDRESS = regex.compile(TokenConventions.ADDRESS, regex.V1)
_MARKS = regex.compile(r"\W+")


class TokenCounts:
    """Tokens are in NFC, with straight apostrophes. The empty string stands for the edge of a sentence."""

    def __init__(self, text: Text) -> None:
        words = [*(word.replace("’", "'") for word in text.words), ""]
        self.tokens = _summed(zip(words, np.bincount(text.word_ids).tolist(), strict=False))
        self.marked = {word: n for word, n in self.tokens.items() if _MARKS.search(word) and not _ADDRESS.match(word)}
        """The tokens that have a mark, but for addresses."""
        before, after = (text.shift(text.word_ids, offset, len(words) - 1) for offset in (-1, 1))
        self.last = _summed((words[each], 1) for each in text.word_ids[text.offsets[1:] - 1].tolist())
        self.around: dict[str, Counter[tuple[str, str]]] = {}
        """The neighbours of each token that is only marks."""
        self.beside: Counter[tuple[str, str]] = Counter()
        """Pairs of tokens of which one is only marks."""
        at = np.array([bool(_MARKS.fullmatch(word)) for word in words])[text.word_ids]
        for left, word, right in zip(before[at].tolist(), text.word_ids[at].tolist(), after[at].tolist(), strict=True):
            self.around.setdefault(words[word], Counter())[words[left], words[right]] += 1
        for mark, neighbours in self.around.items():
            for (first, last), count in neighbours.items():
                self.beside[mark, last] += count
                self.beside[first, mark] += 0 if first in self.around else count

    def inside(self, pattern: str) -> int:
        """How many tokens with a mark hold a match."""
        search = regex.compile(pattern).search
        return sum(count for word, count in self.marked.items() if search(word))

    def between(self, left: str, mark: str, right: str) -> int:
        """How often the mark is a token, with a match in the token before and a match in the token after."""
        in_left, in_right = regex.compile(left).search, regex.compile(right).search
        return sum(count for (a, b), count in self.around.get(mark, {}).items() if in_left(a) and in_right(b))


def _summed(counts: Iterable[tuple[str, int]]) -> Counter[str]:
    sums: Counter[str] = Counter()
    for word, count in counts:
        sums[word] += count
    return sums
