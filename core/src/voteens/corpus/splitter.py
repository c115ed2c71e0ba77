"""How a model cuts raw text."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import attrs

from voteens.base.arrays import State
from voteens.corpus.cutting import Cutter
from voteens.corpus.documents import Places
from voteens.corpus.habits import Habits
from voteens.corpus.text import Text
from voteens.corpus.tokenizing import split_plainly

LineSplitter: TypeAlias = Callable[[str], Iterable[Places]]

UNTRAINED: State = attrs.asdict(Habits())
"""For documents, which come with no tokens to learn from."""


def learn_splitter(text: Text, own: LineSplitter) -> State:
    """What the training tokens show of how to cut. `own` is the language's way."""
    return UNTRAINED


def load_splitter(state: State | None, own: LineSplitter) -> LineSplitter:
    """A model of format 1 has no state, and cuts as its language does."""
    return Cutter(Habits(**state)) if state and own is split_plainly else own
