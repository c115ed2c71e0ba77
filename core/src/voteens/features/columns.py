"""The data's extra columns, such as part of speech, as features."""

from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np

from voteens.base.arrays import Ints, State
from voteens.base.errors import VoteensError, nearest_hint
from voteens.corpus.text import Text
from voteens.features.window import Window, check_window, places
from voteens.interfaces.feature_set import TokenFeature
from voteens.interfaces.language import Language


@attrs.frozen
class Columns:
    """The values of extra columns, such as part of speech: those named, or else all."""

    names: tuple[str, ...] = ()
    context: Window = attrs.field(default=(-1, 1), validator=check_window)

    def fit(self, text: Text, language: Language) -> State:
        for name in self.names:
            if name not in text.columns:
                raise VoteensError(f"the training data has no column '{name}'. {nearest_hint(name, text.columns)}")
        return {"names": list(self.names or text.columns)}

    def features(self, text: Text, state: State) -> Iterator[TokenFeature]:
        for name in state["names"]:
            if len(text) and name not in text.columns:
                raise VoteensError(
                    f"the column '{name}' was a feature in training, and this text lacks it. Give the text as a column "
                    "file with the same columns as the training data."
                )
            values, rows = text.memo(("column", name), partial(_distinct, text.columns.get(name, ())))
            yield TokenFeature(name, values, rows, places(self.context))


def _distinct(column: tuple[str, ...]) -> tuple[list[str], Ints]:
    row_of = {value: row for row, value in enumerate(dict.fromkeys(column))}
    return list(row_of), np.fromiter(map(row_of.__getitem__, column), np.int32, len(column))
