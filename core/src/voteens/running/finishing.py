"""The last steps that `run` and `combine` share: the model, the reports and the folder."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import attrs

from voteens.errors import Notice
from voteens.models.confidence import Calibration
from voteens.models.system import SelectedSystem, Source
from voteens.registry import Plugin, Registry
from voteens.results import Run
from voteens.running.contest import Contest
from voteens.running.folder import write_run
from voteens.running.listener import Listener

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "python-crfsuite", "nltk", "platypus-opt", "torch", "transformers")


def selected_system(contest: Contest, sources: Sequence[Source]) -> SelectedSystem:
    """`sources` says where each member's entities come from."""
    name, label_set = contest.selected, contest.data.ballots.label_set
    vote = contest.votes[name][0] if name in contest.votes else None
    needed = vote.rule.members if vote else (contest.members.index(name),)
    gold = contest.data.gold
    calibration = Calibration.fit(contest.deciding[name], gold, label_set.types) if len(gold) else None
    if vote:
        vote = attrs.evolve(vote, rule=attrs.evolve(vote.rule, members=tuple(range(len(needed)))))
    return SelectedSystem(name, label_set, tuple(sources[index] for index in needed), vote, calibration)


def finish_run(
    run: Run, files: Mapping[str, bytes], plugins: Sequence[Plugin], registry: Registry, listener: Listener
) -> Run:
    def annotated() -> Run:
        results = attrs.evolve(run.results, notices=tuple(listener.notices), versions=dict(_versions(plugins)))
        return attrs.evolve(run, results=results)

    reports = {}
    for name, plugin in registry.of_kind("report").items():
        try:
            file_name = Path(plugin.value.file_name).name
            reports[file_name] = bytes(plugin.value().render(annotated()))
        except Exception as error:  # A faulty report must not cost the user the run.
            listener.notify([Notice(f"the report '{name}' of {plugin.distribution} failed: {error!r}")])
    if "html" not in registry.of_kind("report"):
        listener.notify([Notice("there is no report.html. For one: pip install ./plugins/reports/html")])
    run = annotated()
    write_run(run, reports | dict(files), registry)
    return run


def _versions(plugins: Sequence[Plugin]) -> Iterator[tuple[str, str]]:
    yield "python", platform.python_version()
    yield from ((plugin.distribution, plugin.version) for plugin in plugins)
    for name in ("voteens", *_LIBRARIES):
        try:
            yield name, version(name)
        except PackageNotFoundError:
            continue
