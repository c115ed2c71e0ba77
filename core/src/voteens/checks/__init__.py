"""What is wrong with a corpus that reads without error. Each notice says what to do about it.

Splits are given by name. The first is the one that the others are compared with: `train`, in an experiment.
"""

from collections.abc import Collection, Iterator, Mapping

from voteens.base.errors import Notice
from voteens.checks.edges import edge_notices
from voteens.checks.leaks import leak_notices
from voteens.checks.scripts import script_notices
from voteens.checks.summary import summarise_splits
from voteens.checks.types import misspelt_type_notices, rare_type_notices, shift_notices
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import Task
from voteens.corpus.serials import numbered_sentences
from voteens.interfaces.language import Language

__all__ = ["all_notices", "serious_notices", "summarise_splits", "types_of"]

_SERIOUS_SHARE_OF_UNEVEN = 0.05


def serious_notices(
    splits: Mapping[str, Corpus],
    language: Language,
    task: Task,
    as_read: Mapping[str, Corpus] | None = None,
    mapped: Collection[str] = (),
) -> list[Notice]:
    """What would spoil a run or its scores. Of the test split, only the tokens are read.

    A tagset sends a misspelt type to `O`, so those are looked for in the files `as_read`, but for the types that the
    user has `mapped`.
    """
    return [
        *_text_notices(splits, language, as_read or splits),
        *misspelt_type_notices(_without_test(as_read or splits), {*types_of(language), *mapped}, task),
        *shift_notices(_without_test(splits)),
        *edge_notices(_without_test(splits), _SERIOUS_SHARE_OF_UNEVEN),
    ]


def all_notices(
    splits: Mapping[str, Corpus], language: Language, task: Task, as_read: Mapping[str, Corpus], known: Collection[str]
) -> list[Notice]:
    """Every finding, test labels included. A type that is `known` is not taken for a misspelling."""
    return [
        *_text_notices(splits, language, as_read or splits),
        *misspelt_type_notices(as_read, known, task),
        *shift_notices(splits),
        *edge_notices(splits),
        *rare_type_notices(splits),
    ]


def types_of(language: Language) -> set[str]:
    return {name for tagset in language.tagsets.values() for name in tagset}


def _without_test(splits: Mapping[str, Corpus]) -> dict[str, Corpus]:
    return {name: corpus for name, corpus in splits.items() if name != "test"}


def _text_notices(splits: Mapping[str, Corpus], language: Language, with_files: Collection[str]) -> Iterator[Notice]:
    for name, corpus in splits.items():
        # Serial numbers are judged by whole files, and a share of train may have only the numbered part of one.
        if name in with_files and len(numbered := numbered_sentences(corpus)):
            yield Notice(
                f"{len(numbered):,} of the {corpus.text.sentence_count:,} sentences of {name} open with a serial "
                "number, which taggers mistake for an entity. Set drop_serial_numbers = true under [data].",
                corpus.place(corpus.text.offsets[numbered[0]]),
            )
    yield from script_notices(splits, language)
    yield from leak_notices(splits)
