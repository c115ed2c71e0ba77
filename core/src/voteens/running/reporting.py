"""Every installed report of a run, which is given all the warnings so far and the versions."""

import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import attrs

from voteens.base.errors import Notice
from voteens.interfaces.results import Run
from voteens.plugins.registry import Plugin, Registry
from voteens.running.listener import Listener

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "python-crfsuite", "nltk", "platypus-opt", "torch", "transformers")


def render_reports(
    run: Run, plugins: Sequence[Plugin], registry: Registry, listener: Listener
) -> tuple[Run, dict[str, bytes]]:
    """The run with its notices and versions, and each report by its file's name."""

    def annotated() -> Run:
        results = attrs.evolve(run.results, notices=tuple(listener.notices), versions=dict(_versions(plugins)))
        return attrs.evolve(run, results=results)

    reports = {}
    for name, plugin in registry.of_kind("command").items():
        try:
            run = attrs.evolve(run, doubts=(*run.doubts, *getattr(plugin.value, "doubts", lambda _: ())(run)))
        except Exception as error:  # As for a report.
            listener.notify([Notice(f"the doubts of '{name}' of {plugin.distribution} failed: {error!r}")])
    for name, plugin in registry.of_kind("report").items():
        try:
            file_name = Path(plugin.value.file_name).name
            reports[file_name] = bytes(plugin.value().render(annotated()))
        except Exception as error:  # A faulty report must not cost the user the run.
            listener.notify([Notice(f"the report '{name}' of {plugin.distribution} failed: {error!r}")])
    if "html" not in registry.of_kind("report"):
        listener.notify([Notice("there is no report.html. For one: pip install ./plugins/reports/html")])
    return annotated(), reports


def _versions(plugins: Sequence[Plugin]) -> Iterator[tuple[str, str]]:
    yield "python", platform.python_version()
    yield from ((plugin.distribution, plugin.version) for plugin in plugins)
    for name in ("voteens", *_LIBRARIES):
        try:
            yield name, version(name)
        except PackageNotFoundError:
            continue
