"""Laying one system's output over the gold text."""

import unicodedata
from typing import Literal, TypeAlias

import attrs
import numpy as np

from voteens.base.arrays import Bools
from voteens.base.errors import Notice, VoteensError
from voteens.base.repairs import shown
from voteens.corpus.corpus import Corpus
from voteens.corpus.spans import Spans

Alignment: TypeAlias = Literal["characters", "tokens", "position"]


@attrs.frozen(eq=False)
class Aligned:
    """An output, laid over another corpus's tokens."""

    entities: Spans
    abstained: Bools | None = None
    """For each token, whether the output gave no answer there. None if it answered everywhere."""
    notices: tuple[Notice, ...] = ()
    """What was done, with counts."""


def align(gold: Corpus, predicted: Corpus, mode: Alignment = "characters") -> Aligned:
    """The predicted entities, once the sentences are known to agree in length and, by `tokens`, in their words."""
    _check_lengths(gold, predicted)
    if mode != "position" and gold.text.tokens != predicted.text.tokens:
        pairs = enumerate(zip(gold.text.tokens, predicted.text.tokens, strict=True))
        if differing := [at for at, (mine, theirs) in pairs if mine != theirs and _form(mine) != _form(theirs)]:
            first = differing[0]
            expected, found = (shown(corpus.text.tokens[first]) for corpus in (gold, predicted))
            count = "1 token differs" if len(differing) == 1 else f"{len(differing)} tokens differ"
            raise VoteensError(
                f"{predicted.place(first)}: {count} from the other file's, the first here: "
                f"{found}, where {gold.place(first)} has {expected}. "
                "If it is the same text, use --align position."
            )
    return Aligned(predicted.entities)


def _form(token: str) -> str:
    return unicodedata.normalize("NFC", token.removeprefix("\ufeff"))


def _check_lengths(gold: Corpus, predicted: Corpus) -> None:
    expected, found = np.diff(gold.text.offsets), np.diff(predicted.text.offsets)
    shared = min(len(expected), len(found))
    fix = "Both files must hold the same sentences, cut into the same tokens."
    if len(differing := np.flatnonzero(expected[:shared] != found[:shared])):
        first = differing[0]
        start = int(gold.text.offsets[first])
        raise VoteensError(
            f"{predicted.place(start)}: sentence {first + 1} has {found[first]} tokens, and at {gold.place(start)} it "
            f"has {expected[first]}. {fix}"
        )
    if len(expected) != len(found):
        place = predicted.place(min(len(gold.text), len(predicted.text) - 1))
        raise VoteensError(
            f"{place}: this file has {len(found)} sentences, and {gold.files[0]} has {len(expected)}. {fix}"
        )
