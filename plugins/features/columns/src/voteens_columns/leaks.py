"""Columns that hold the labels, or all but give them away."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from voteens import Corpus, Notice, Task, Text, VoteensError

_LABEL_WORDS = frozenset(("ner", "ne", "entity", "entities", "label", "labels", "gold", "pred", "predicted"))
_PHRASE = re.compile(r"[BIES]-(NP|VP|PP|VGF?|ADJP|ADVP)")
_PREFIXED = re.compile(r"[BIESLU]-.+")
# Of the mistakes made by always giving the commonest answer, the share that an honest column still makes.
_LEAST_MISTAKES = 0.02
# A column with more values than these allow, such as lemmas, decides the labels only by remembering the words.
_MOST_VALUES = 300
_TOKENS_FOR_A_VALUE = 20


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


def leak_notices(train: Corpus, task: Task) -> Iterator[Notice]:
    left_out = label_columns(train.text)
    for name, values in train.text.columns.items():
        if name in left_out:
            yield Notice(
                f"the column '{name}' holds labels, which new text will not have, so `columns = {{}}` leaves it out. "
                f'To use it all the same, name it: columns = {{ names = ["{name}"] }}.',
                train.files[0],
            )
        elif _gives_away(values, train, task):
            raise VoteensError(
                f"{train.files[0]}: the column '{name}' all but gives the labels away, so `columns = {{}}` would "
                'flatter every score. List the columns that new text will have too: columns = { names = ["..."] }.'
            )


def _gives_away(values: tuple[str, ...], train: Corpus, task: Task) -> bool:
    """Whether a token's value tells if it is in an entity or, in the `tokens` task, what its label is."""
    if len(set(values)) > min(_MOST_VALUES, len(values) / _TOKENS_FOR_A_VALUE):
        return False
    spans, answers = train.entities.outermost(), np.full(len(values), -1)
    for start, end, type_id in zip(spans.starts.tolist(), spans.ends.tolist(), spans.type_ids.tolist(), strict=True):
        answers[start:end] = type_id if task == "tokens" else 0
    best: Counter[str] = Counter()
    for (value, _), count in Counter(zip(values, answers.tolist(), strict=True)).items():
        best[value] = max(best[value], count)
    return len(values) - best.total() < _LEAST_MISTAKES * (len(values) - int(np.bincount(answers + 1).max()))
