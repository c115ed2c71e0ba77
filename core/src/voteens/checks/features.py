"""Feature sets that would do nothing on this data, or give its labels away."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from voteens.base.errors import Notice
from voteens.base.limits import MAX_TYPES
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import Task
from voteens.experiment.members import MemberSpec
from voteens.features.columns import Columns, label_columns
from voteens.features.gazetteer import Gazetteer

# Of the mistakes made by always giving the commonest answer, the share that an honest column still makes.
_LEAST_MISTAKES = 0.02
_TOKENS_FOR_A_VALUE = 20


def feature_notices(members: Iterable[MemberSpec], train: Corpus, task: Task) -> Iterator[Notice]:
    sets = [component.value for member in members for component in member.features.values()]
    if any(isinstance(each, Columns) and not each.names for each in sets):
        yield from _column_notices(train, task)
    gazetteers = dict.fromkeys(each for each in sets if isinstance(each, Gazetteer))
    for name in dict.fromkeys(name for each in gazetteers for name in each.unmatched_files(train.text)):
        yield Notice(
            "no name in this gazetteer is in the training text, so it will do nothing. Check that it is UTF-8, with "
            "one name a line and no other column, spelt and split into words as the corpus is.",
            name,
        )


def _column_notices(train: Corpus, task: Task) -> Iterator[Notice]:
    left_out = label_columns(train.text)
    for name, values in train.text.columns.items():
        if name in left_out:
            yield Notice(
                f"the column '{name}' holds labels, which new text will not have, so `columns = {{}}` leaves it out. "
                f'To use it all the same, name it: columns = {{ names = ["{name}"] }}.',
                train.files[0],
            )
        elif _gives_away(values, train, task):
            yield Notice(
                f"the column '{name}' all but gives the labels away, and `columns = {{}}` makes it a feature. Unless "
                "new text has it too, list the other columns in `names`.",
                train.files[0],
            )


def _gives_away(values: tuple[str, ...], train: Corpus, task: Task) -> bool:
    """Whether a token's value tells if it is in an entity or, in the `tokens` task, what its label is."""
    if len(set(values)) > min(MAX_TYPES, len(values) / _TOKENS_FOR_A_VALUE):
        return False
    spans, answers = train.entities.outermost(), np.full(len(values), -1)
    for start, end, type_id in zip(spans.starts.tolist(), spans.ends.tolist(), spans.type_ids.tolist(), strict=True):
        answers[start:end] = type_id if task == "tokens" else 0
    best: Counter[str] = Counter()
    for (value, _), count in Counter(zip(values, answers.tolist(), strict=True)).items():
        best[value] = max(best[value], count)
    return len(values) - best.total() < _LEAST_MISTAKES * (len(values) - int(np.bincount(answers + 1).max()))
