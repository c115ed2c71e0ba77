"""How a model cuts raw text."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import attrs

from voteens.base.arrays import State
from voteens.base.errors import VoteensError
from voteens.corpus.cutting import Cutter
from voteens.corpus.documents import Places
from voteens.corpus.habits import Habits
from voteens.corpus.observing import observe_habits
from voteens.corpus.refining import Refiner
from voteens.corpus.text import Text
from voteens.corpus.token_counts import TokenCounts
from voteens.corpus.tokenizing import split_plainly

LineSplitter: TypeAlias = Callable[[str], Iterable[Places]]

UNTRAINED: State = attrs.asdict(Habits())
"""For documents, which come with no tokens to learn from."""


def learn_splitter(text: Text, own: LineSplitter) -> State:
    """What the training tokens show of how to cut. `own` is the language's way."""
    habits = observe_habits(TokenCounts(text))
    if own is not split_plainly:
        habits = Habits(habits.abbreviations, dots_apart=habits.dots_apart, in_words=habits.in_words)
    return attrs.asdict(habits)


def load_splitter(state: State | None, own: LineSplitter) -> LineSplitter:
    """A model of format 1 has no state, and cuts as its language does."""
    if state is None:
        return own
    try:
        habits = Habits(**state)
    except (TypeError, ValueError) as error:
        raise VoteensError("the model is damaged: its way of cutting raw text cannot be read.") from error
    return Cutter(habits) if own is split_plainly else Refiner(own, habits)
