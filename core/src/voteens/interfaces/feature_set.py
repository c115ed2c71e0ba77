"""A feature set names what is true of each token, as strings. Core numbers the strings."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import attrs

from voteens.base.arrays import Ints, State
from voteens.corpus.text import Text
from voteens.interfaces.language import Language


@attrs.frozen(eq=False)
class WordFeature:
    """A feature that depends on the word alone, so it is computed once per distinct word."""

    name: str
    describe: Callable[[str], str | Sequence[str]]
    """A word's value, or a list of any number of values. An empty string switches no feature on.

    Members share the work when these compare equal, as module-level functions and frozen attrs values do.
    """
    offsets: Sequence[int] = (0,)
    """Which words are described: 0 is the token's own, -1 the one before it."""
    find: Callable[[Sequence[str], Sequence[str]], tuple[Ints, Ints]] | None = None
    """A faster way, for a feature that gives lists with no empty string in them.

    `find(words, values)` returns two arrays: a word's place in `words` and a value's place in `values`, for each value
    that `describe` gives that word.
    """


@attrs.frozen(eq=False)
class TokenFeature:
    """A feature that depends on where the token stands: token `i` has `values[rows[i]]`."""

    name: str
    values: Sequence[str | Sequence[str]]
    rows: Ints
    offsets: Sequence[int] = (0,)


class FeatureSet(Protocol):
    """An attrs class whose fields are its parameters.

    It may also have `fingerprint() -> str`, which changes when something outside does, such as a file that it opens by
    itself. That joins the cache key. And it may have `notices(train: Corpus, task: Task) -> Iterable[Notice]`: what
    `run` and `check` are to tell the user about the training data, such as that the set would do nothing on it.

    One that looks beyond a token's sentence sets the class attribute `reads_documents = True`. It is then given whole
    documents, which `Text.documents` tells apart, and never looks beyond a token's own.
    """

    def fit(self, text: Text, language: Language) -> State:
        """What it learns from the training text, such as word frequencies."""

    def features(self, text: Text, state: State) -> Iterable[WordFeature | TokenFeature]:
        """The same features in the same order for every text. Unless it `reads_documents`, each sees one sentence."""
