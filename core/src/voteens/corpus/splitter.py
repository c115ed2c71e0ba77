"""How a model cuts raw text."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import attrs

from voteens.base.arrays import State
from voteens.corpus.conventions import TokenConventions
from voteens.corpus.cutting import Cutter
from voteens.corpus.documents import Places
from voteens.corpus.rejoining import TokenRejoiner
from voteens.corpus.tokenizing import split_plainly

LineSplitter: TypeAlias = Callable[[str], Iterable[Places]]

UNTRAINED: State = attrs.asdict(TokenConventions())
"""The splitter's state for documents, which come with no tokens to learn from."""


def load_splitter(conventions: State, language_split: LineSplitter) -> LineSplitter:
    """`conventions` has the fields of `TokenConventions`."""
    chosen = TokenConventions(**conventions)
    return Cutter(chosen) if language_split is split_plainly else TokenRejoiner(language_split, chosen)
