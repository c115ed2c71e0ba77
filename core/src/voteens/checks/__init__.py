"""What is wrong with a corpus that reads without error. Each notice says what to do about it.

Splits are given by name. The first is the one that the others are compared with: `train`, in an experiment.
"""

from collections.abc import Collection, Iterator, Mapping

from voteens.checks.leaks import leak_notices
from voteens.checks.scripts import script_notices
from voteens.checks.summary import summarise_splits
from voteens.checks.types import misspelt_type_notices, rare_type_notices, shift_notices, unlearnt_type_notices
from voteens.corpus import Corpus
from voteens.errors import Notice
from voteens.interfaces.language import Language
from voteens.labels import Task
from voteens.serials import numbered_sentences

__all__ = ["all_notices", "serious_notices", "summarise_splits"]


def serious_notices(splits: Mapping[str, Corpus], language: Language, task: Task) -> list[Notice]:
    """What would spoil a run or its scores. Of the test split, only the tokens are read."""
    labelled = {name: corpus for name, corpus in splits.items() if name != "test"}
    return [
        *_text_notices(splits, language),
        *misspelt_type_notices(labelled, _types_of([language]), task),
        *shift_notices(labelled),
    ]


def all_notices(
    splits: Mapping[str, Corpus], language: Language, task: Task, installed: Collection[Language] = ()
) -> list[Notice]:
    """Every finding. A type that one of the `installed` languages knows is not taken for a misspelling."""
    return [
        *_text_notices(splits, language),
        *misspelt_type_notices(splits, _types_of([language, *installed]), task),
        *shift_notices(splits),
        *unlearnt_type_notices(splits),
        *rare_type_notices(splits),
    ]


def _text_notices(splits: Mapping[str, Corpus], language: Language) -> Iterator[Notice]:
    for name, corpus in splits.items():
        if len(numbered := numbered_sentences(corpus)):
            yield Notice(
                f"{len(numbered):,} of the {corpus.text.sentence_count:,} sentences of {name} open with a serial "
                "number, which taggers mistake for an entity. Set drop_serial_numbers = true under [data].",
                corpus.place(corpus.text.offsets[numbered[0]]),
            )
    yield from script_notices(splits, language)
    yield from leak_notices(splits)


def _types_of(languages: Collection[Language]) -> set[str]:
    return {name for language in languages for tagset in language.tagsets.values() for name in tagset}
