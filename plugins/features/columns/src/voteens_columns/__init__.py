"""The data's extra columns, such as part of speech, as features."""

import difflib
from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np

import voteens
from voteens import Corpus, Ints, Language, Notice, State, Task, Text, TokenFeature, VoteensError
from voteens_columns.leaks import label_columns, leak_notices

VOTEENS_INTERFACE = 1

_RECOGNIZER_PREFIX = "recognizer:"


@attrs.frozen
class Columns:
    """The values of extra columns, such as part of speech: those named, or else all that hold no entity labels."""

    names: tuple[str, ...] = ()
    context: tuple[int, int] = attrs.field(default=(-1, 1), validator=voteens.check_window)

    @staticmethod
    def recommend(request: voteens.RecipeRequest) -> list[voteens.RecipePart]:
        return [voteens.RecipePart("the data's extra columns, which text to be tagged then needs too", "{}")]

    def fit(self, text: Text, language: Language) -> State:
        left_out = {*label_columns(text), *(name for name in text.columns if name.startswith(_RECOGNIZER_PREFIX))}
        for name in self.names:
            if name not in text.columns:
                raise VoteensError(f"the training data has no column '{name}'. {_hint(name, list(text.columns))}")
        return {"names": list(self.names or (name for name in text.columns if name not in left_out))}

    def notices(self, train: Corpus, task: Task) -> list[Notice]:
        return [] if self.names else list(leak_notices(train, task))

    def features(self, text: Text, state: State) -> Iterator[TokenFeature]:
        for name in state["names"]:
            if len(text) and name not in text.columns:
                raise VoteensError(
                    f"the column '{name}' was a feature in training, and this text lacks it. Give the text as a column "
                    "file with the same columns as the training data."
                )
            values, rows = text.memo(("column", name), partial(_distinct, text.columns.get(name, ())))
            yield TokenFeature(name, values, rows, range(self.context[0], self.context[1] + 1))


def _hint(name: str, columns: list[str]) -> str:
    if close := difflib.get_close_matches(name.casefold(), columns, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(columns)}." if columns else "It has no extra column."


def _distinct(column: tuple[str, ...]) -> tuple[list[str], Ints]:
    row_of = {value: row for row, value in enumerate(dict.fromkeys(column))}
    return list(row_of), np.fromiter(map(row_of.__getitem__, column), np.int32, len(column))


@voteens.hookimpl
def voteens_feature_sets() -> dict[str, type[voteens.FeatureSet]]:
    return {"columns": Columns}
