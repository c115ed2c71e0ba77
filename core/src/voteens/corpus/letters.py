"""A text as one run of characters, without what tokenisers and editors change freely."""

import unicodedata
from functools import cached_property
from itertools import pairwise

import attrs
import numpy as np
import regex

from voteens.base.arrays import Ints, offsets_of
from voteens.corpus.text import Text

_UNSEEN = regex.compile(r"[\s\p{Cf}\p{Cc}]+")
_QUOTES = str.maketrans(dict.fromkeys("‘’‚‛`ʼ", "'") | dict.fromkeys('"“”„‟«»', "''"))
# As the Penn Treebank's tokeniser and HTML write them.
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"'}


@attrs.frozen(eq=False)
class Letters:
    """A text as one run of characters, by which texts are compared however they are cut."""

    run: str
    tokens: Ints
    """Where each token starts in the run, and then where the last one ends."""
    sentences: Ints
    """Where each sentence starts in the run, and then where the last one ends."""

    @classmethod
    def of(cls, text: Text) -> "Letters":
        """The letters of a text. They are worked out once for each text."""

        def compute() -> "Letters":
            form_of = {token: cls.of_token(token) for token in set(text.tokens)}
            forms = list(map(form_of.__getitem__, text.tokens))
            tokens = offsets_of(np.fromiter(map(len, forms), np.int64, len(forms)))
            return cls("".join(forms), tokens, tokens[text.offsets])

        return text.memo("letters", compute)

    @staticmethod
    def of_token(token: str) -> str:
        """A token's characters, with no difference left of spaces, case, Unicode form or style of quotation marks."""
        plain = unicodedata.normalize("NFKD", _ESCAPES.get(token, token).casefold())
        return str(_UNSEEN.sub("", plain)).translate(_QUOTES)

    @cached_property
    def token_of(self) -> Ints:
        """The token of each character."""
        return np.repeat(np.arange(len(self.tokens) - 1, dtype=np.int32), np.diff(self.tokens))

    def pieces(self, bounds: Ints) -> list[str]:
        """The stretches of the run between these places."""
        return [self.run[start:end] for start, end in pairwise(bounds.tolist())]
