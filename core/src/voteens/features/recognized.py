"""What the recognizers made of each token, as features. It reaches the members as extra columns of their text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import attrs
import numpy as np

from voteens.base.arrays import Ints, State, ranges
from voteens.base.errors import VoteensError
from voteens.corpus.alignment import Aligned
from voteens.corpus.labels import LabelSet
from voteens.corpus.spans import OUTSIDE
from voteens.corpus.text import Text
from voteens.features.window import Window, check_window, places
from voteens.interfaces.feature_set import TokenFeature
from voteens.interfaces.language import Language

FEATURE_SET = "recognizers"
COLUMN_PREFIX = "recognizer:"
_SCORE_STEPS = (0.5, 0.7, 0.85, 0.95, 0.99)
NO_ANSWER = "? 0"
_LEAST_ENTITIES = 5


def with_answers(text: Text, answers: Mapping[str, Aligned]) -> Text:
    """The text with a column for each recognizer: its label, and after a space how sure it is."""
    columns = {COLUMN_PREFIX + name: _column(answer, text) for name, answer in answers.items()}
    return attrs.evolve(text, columns={**text.columns, **columns}) if columns else text


def names_read(states: Mapping[str, State]) -> list[str]:
    """The recognizers among a fit's features, from the states of its feature sets."""
    return list(states.get(FEATURE_SET, {}).get("names", ()))


def _column(answer: Aligned, text: Text) -> tuple[str, ...]:
    entities = answer.entities.outermost()
    label_set = LabelSet(entities.types, "bioes")
    steps = np.zeros(len(text), dtype=np.int64)
    steps[ranges(entities.starts, entities.ends)] = np.repeat(
        np.searchsorted((0, *_SCORE_STEPS), entities.scores), entities.ends - entities.starts
    )
    values = np.array(
        [[f"{name} {step}" for step in range(len(_SCORE_STEPS) + 2)] for name in label_set.names], dtype=object
    )
    column = values[label_set.encode(entities, text.offsets), steps]
    if answer.abstained is not None:
        column[answer.abstained] = NO_ANSWER
    return tuple(column.tolist())


@attrs.frozen
class Recognized:
    """The labels and scores that the experiment's recognizers give the token and its neighbours."""

    context: Window = attrs.field(default=(-1, 1), validator=check_window)

    def fit(self, text: Text, language: Language) -> State:
        names = [name.removeprefix(COLUMN_PREFIX) for name in text.columns if name.startswith(COLUMN_PREFIX)]
        return {"names": names, "types": [_common_types(text.columns[COLUMN_PREFIX + name]) for name in names]}

    def features(self, text: Text, state: State) -> Iterator[TokenFeature]:
        if lacking := [name for name in state["names"] if COLUMN_PREFIX + name not in text.columns]:
            raise VoteensError(
                f"the answers of {', '.join(lacking)} were features in training, and this text lacks them."
            )
        rows, cells = text.memo(("recognized", *state["names"]), partial(_distinct_rows, text, state["names"]))
        if "types" in state:  # With no weights to speak for it, a rare type would pass for whatever else is not `O`.
            cells = [tuple(map(_if_known, row, state["types"])) for row in cells]
        labels = [[cell.rpartition(" ")[0] for cell in row] for row in cells]
        for at, name in enumerate(state["names"]):
            yield TokenFeature(f"{name}.label", [row[at] for row in labels], rows, places(self.context))
            yield TokenFeature(f"{name}.score", [_sure_of(row[at]) for row in cells], rows)
        yield TokenFeature("together", [" ".join(row) for row in labels], rows)


def _common_types(column: Sequence[str]) -> list[str]:
    counts = Counter(cell.rpartition(" ")[0][2:] for cell in column if cell.startswith(("B-", "S-")))
    return sorted(name for name, count in counts.items() if count >= _LEAST_ENTITIES)


def _if_known(cell: str, types: Sequence[str]) -> str:
    return cell if cell.rpartition(" ")[0][2:] in ("", *types) else f"{OUTSIDE} 0"


def _distinct_rows(text: Text, names: list[str]) -> tuple[Ints, list[tuple[str, ...]]]:
    tokens = list(zip(*(text.columns[COLUMN_PREFIX + name] for name in names), strict=True)) or [()] * len(text)
    row_of = {cells: row for row, cells in enumerate(dict.fromkeys(tokens))}
    return np.fromiter(map(row_of.__getitem__, tokens), np.int32, len(tokens)), list(row_of)


def _sure_of(cell: str) -> list[str]:
    """Every step that the score has passed, so that neighbouring scores share most of their weights."""
    label, _, step = cell.rpartition(" ")
    return [f"{label[2:]} above {passed}" for passed in range(int(step))]
