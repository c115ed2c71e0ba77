"""What is wrong with a corpus that reads without error. Each notice says what to do about it.

Splits are given by name. The first is the one that the others are compared with: `train`, in an experiment.
"""

from collections.abc import Collection, Mapping

from voteens.base.errors import Notice
from voteens.checks.leaks import leak_notices
from voteens.checks.summary import summarise_splits
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import Task
from voteens.interfaces.language import Language
from voteens.interfaces.steps import FindingsStep
from voteens.plugins.registry import Registry

__all__ = ["all_notices", "serious_notices", "summarise_splits", "types_of"]


def serious_notices(
    splits: Mapping[str, Corpus],
    language: Language,
    task: Task,
    registry: Registry,
    as_read: Mapping[str, Corpus] | None = None,
    mapped: Collection[str] = (),
) -> list[Notice]:
    """What would spoil a run or its scores. Of the test split, only the tokens are read.

    A tagset sends a misspelt type to `O`, so those are looked for in the files `as_read`, but for the types that the
    user has `mapped`.
    """
    as_read, known, step = as_read or splits, {*types_of(language), *mapped}, registry.step("findings")
    of_labels = step.of_labels(_without_test(splits), _without_test(as_read), known, task, False) if step else ()
    return [*(step.of_text(splits, language, as_read) if step else ()), *leak_notices(splits), *of_labels]


def all_notices(
    splits: Mapping[str, Corpus],
    language: Language,
    task: Task,
    registry: Registry,
    as_read: Mapping[str, Corpus],
    known: Collection[str],
) -> list[Notice]:
    """Every finding, test labels included. A type that is `known` is not taken for a misspelling."""
    step: FindingsStep = registry.find("step", "findings").value()
    of_labels = step.of_labels(splits, as_read, known, task, True)
    return [*step.of_text(splits, language, as_read or splits), *leak_notices(splits), *of_labels]


def types_of(language: Language) -> set[str]:
    return {name for tagset in language.tagsets.values() for name in tagset}


def _without_test(splits: Mapping[str, Corpus]) -> dict[str, Corpus]:
    return {name: corpus for name, corpus in splits.items() if name != "test"}
