"""Everything that `voteens check` says, of a corpus alone or of an experiment's data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from voteens.base.errors import Notice
from voteens.base.files import InputFile
from voteens.checks import all_notices, summarise_splits, types_of
from voteens.checks.features import feature_notices
from voteens.corpus.labels import Task
from voteens.corpus.splitter import UNTRAINED, load_splitter
from voteens.experiment.cutting import cut_again, learn_cutting
from voteens.experiment.dataset import load_dataset, untrained_types
from voteens.experiment.loading import load_experiment
from voteens.formats.reading import read_corpus
from voteens.interfaces.results import SplitSummary
from voteens.interfaces.source import ReadOptions
from voteens.plugins.registry import Registry


@attrs.frozen
class Inspection:
    task: Task
    summaries: Mapping[str, SplitSummary]
    repairs: Sequence[Notice]
    findings: Sequence[Notice]


def inspect_corpus(
    source: Path | InputFile, options: ReadOptions, language_name: str | None, registry: Registry
) -> Inspection:
    language = registry.language(language_name)
    corpus = read_corpus(source, options, registry, split=load_splitter(UNTRAINED, language.split))
    if corpus.has_offsets_alone:
        corpus = cut_again(corpus, learn_cutting(corpus, language.split, registry), language.split, registry)
    splits = {"corpus": corpus}
    findings = all_notices(splits, language, options.task, registry, splits, _known_types(registry))
    if corpus.abstains is not None:
        first = corpus.place(corpus.text.offsets[corpus.abstains.argmax()])
        unlabelled = f"{corpus.abstains.sum():,} sentences are not labelled, the first here"
        findings.append(Notice(f"{unlabelled}. They are left out of training and scores; an output abstains.", first))
    elif not len(corpus.entities):
        where = "the keys of the text and the entities" if corpus.raw else "the column of the labels"
        advice = f"If it should have some, name {where} with --columns."
        findings.append(Notice(f"the corpus has no entities. {advice}", corpus.files[0]))
    return Inspection(options.task, summarise_splits(splits), corpus.notices, findings)


def inspect_experiment(path: Path, overrides: Mapping[str, Any], registry: Registry) -> Inspection:
    experiment = load_experiment(path, overrides, registry)
    data, dataset = experiment.data, load_dataset(experiment, registry)
    related = {f"related {at}": each for at, each in enumerate(dataset.related)}
    repairs = [notice for corpus in dataset.as_read.values() for notice in corpus.notices]
    findings = [
        *(notice for notice in dataset.notices if notice not in repairs),
        *all_notices(
            dataset.splits,
            dataset.language,
            data.task,
            registry,
            dataset.as_read,
            _known_types(registry) | set(data.map),
        ),
        *feature_notices(experiment.members, dataset.splits["train"], data.task),
        *untrained_types("test", dataset.splits, dataset.match),
    ]
    return Inspection(data.task, summarise_splits({**dataset.splits, **related}), repairs, findings)


def _known_types(registry: Registry) -> set[str]:
    """The types of every installed language, since a tagset's names are not tied to one: NEB is no slip for NEP."""
    return {name for plugin in registry.of_kind("language").values() for name in types_of(plugin.value)}
