"""How a model cuts raw text."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import attrs

from voteens.base.arrays import State
from voteens.base.errors import VoteensError
from voteens.corpus.conventions import TokenConventions
from voteens.corpus.cutting import Cutter
from voteens.corpus.documents import Places
from voteens.corpus.observing import observe_conventions
from voteens.corpus.refining import Refinement, Refiner
from voteens.corpus.rejoining import TokenRejoiner
from voteens.corpus.text import Text
from voteens.corpus.token_counts import TokenCounts
from voteens.corpus.tokenizing import split_plainly

LineSplitter: TypeAlias = Callable[[str], Iterable[Places]]

UNTRAINED: State = attrs.asdict(TokenConventions())
"""The splitter's state for documents, which come with no tokens to learn from."""


def refined(refinement: Refinement) -> State:
    """`UNTRAINED`, with what the entities of documents showed."""
    return UNTRAINED if refinement == Refinement() else UNTRAINED | {"refinement": attrs.asdict(refinement)}


def learn_splitter(text: Text, language_split: LineSplitter) -> State:
    """What the training tokens show of how to cut. `language_split` is the language's way."""
    conventions = observe_conventions(TokenCounts(text))
    if language_split is not split_plainly:
        conventions = TokenConventions(
            conventions.abbreviations, dots_apart=conventions.dots_apart, in_words=conventions.in_words
        )
    return attrs.asdict(conventions)


def load_splitter(state: State | None, language_split: LineSplitter) -> LineSplitter:
    """A model of format 1 has no state, and cuts as its language does."""
    if state is None:
        return language_split
    try:
        conventions = TokenConventions(**{key: value for key, value in state.items() if key != "refinement"})
        refinement = Refinement(**state.get("refinement", {}))
    except (TypeError, ValueError) as error:
        raise VoteensError("the model is damaged: its way of cutting raw text cannot be read.") from error
    split = Cutter(conventions) if language_split is split_plainly else TokenRejoiner(language_split, conventions)
    return split if refinement == Refinement() else Refiner(split, refinement)
