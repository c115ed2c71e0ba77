"""How a model cuts raw text."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from voteens.base.arrays import State
from voteens.corpus.documents import Places
from voteens.corpus.text import Text

LineSplitter: TypeAlias = Callable[[str], Iterable[Places]]

UNTRAINED: State = {}
"""For documents, which come with no tokens to learn from."""


def learn_splitter(text: Text, own: LineSplitter) -> State:
    """What the training tokens show of how to cut. `own` is the language's way."""
    return UNTRAINED


def load_splitter(state: State | None, own: LineSplitter) -> LineSplitter:
    """A model of format 1 has no state, and cuts as its language does."""
    return own
