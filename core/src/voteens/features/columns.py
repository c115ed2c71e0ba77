"""The data's extra columns, such as part of speech, as features."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

import attrs
import numpy as np

from voteens.base.arrays import Ints, State
from voteens.base.errors import VoteensError, nearest_hint
from voteens.corpus.text import Text
from voteens.features.recognized import COLUMN_PREFIX
from voteens.features.window import Window, check_window, places
from voteens.interfaces.feature_set import TokenFeature
from voteens.interfaces.language import Language

_LABEL_WORDS = frozenset(("ner", "ne", "entity", "entities", "label", "labels", "gold", "pred", "predicted"))
_PHRASE = re.compile(r"[BIES]-(NP|VP|PP|VGF?|ADJP|ADVP)")
_PREFIXED = re.compile(r"[BIESLU]-.+")


@attrs.frozen
class Columns:
    """The values of extra columns, such as part of speech: those named, or else all that hold no entity labels."""

    names: tuple[str, ...] = ()
    context: Window = attrs.field(default=(-1, 1), validator=check_window)

    def fit(self, text: Text, language: Language) -> State:
        left_out = {*label_columns(text), *(name for name in text.columns if name.startswith(COLUMN_PREFIX))}
        for name in self.names:
            if name not in text.columns:
                raise VoteensError(f"the training data has no column '{name}'. {nearest_hint(name, text.columns)}")
        return {"names": list(self.names or (name for name in text.columns if name not in left_out))}

    def features(self, text: Text, state: State) -> Iterator[TokenFeature]:
        for name in state["names"]:
            if len(text) and name not in text.columns:
                raise VoteensError(
                    f"the column '{name}' was a feature in training, and this text lacks it. Give the text as a column "
                    "file with the same columns as the training data."
                )
            values, rows = text.memo(("column", name), partial(_distinct, text.columns.get(name, ())))
            yield TokenFeature(name, values, rows, places(self.context))


def label_columns(text: Text) -> list[str]:
    """The extra columns that hold entity labels, by their name or their look. Phrase chunks are not among them."""
    return [name for name, values in text.columns.items() if _holds_labels(name, Counter(values))]


def _holds_labels(name: str, counts: Counter[str]) -> bool:
    if sum(count for value, count in counts.items() if _PHRASE.fullmatch(value)) > counts.total() / 4:
        return False
    words = {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}
    if not words.isdisjoint(_LABEL_WORDS) and words.isdisjoint(("pos", "upos", "xpos", "chunk", "dep")):
        return True
    labels = sum(count for value, count in counts.items() if value == "O" or _PREFIXED.fullmatch(value))
    return labels > (counts.total() - sum(counts[blank] for blank in ("", "-", "_"))) / 2


def _distinct(column: tuple[str, ...]) -> tuple[list[str], Ints]:
    row_of = {value: row for row, value in enumerate(dict.fromkeys(column))}
    return list(row_of), np.fromiter(map(row_of.__getitem__, column), np.int32, len(column))
