"""Every bundled plugin passes the checks of its kind."""

from pathlib import Path

import pytest

from voteens import InputFile, testing
from voteens.experiment.ensembles import resolve_ensembles
from voteens.plugins.checking import SettingsChecker
from voteens.plugins.registry import Registry

REGISTRY = Registry.discover()
# These need a pretrained model. The transformer plugin's own tests make a tiny one and run the same checks.
CHECKED_ELSEWHERE = {"encoder", "hf", "pretrained"}
# These need a server, a pipeline or a model, which their own tests make.
CHECKED_ELSEWHERE |= {"dask", "llm", "spacy", "voteens"}
OUTPUT = InputFile("output.txt", b"Amala\tB-PER\nleft\tO\n")
PARAMETERS = {
    "amosa": {"evaluations": 600},
    "distil": {"folder": Path("run"), "unlabelled": Path("pool.txt"), "output": Path("student")},
    "gazetteer": {"files": (InputFile("names.txt", b"Ravi Varma\nRampur\n"),)},
    "nsga2": {"population": 30, "generations": 20},
    "patterns": {"file": InputFile("names.txt", b"Ravi Varma\nRampur\n"), "expressions": {"NUMBER": r"\d+"}},
    "predictions": {"dev": OUTPUT},
    "review": {"folder": Path("run")},
    "sa": {"evaluations": 600},
    "explain": {"model": Path("run")},
    "redact": {"model": Path("run")},
    "serve": {"model": Path("run")},
    "study": {"experiment": Path("ner.toml"), "output": Path("study")},
    "suggest": {"model": Path("run"), "pool": Path("pool.txt")},
}


def checks_of(plugin):
    if plugin.kind == "classifier" and hasattr(plugin.value, "output"):
        return testing.OUTSIDE_CLASSIFIER_CHECKS
    if plugin.kind == "format" and not hasattr(plugin.value, "write"):
        return testing.DOCUMENT_FORMAT_CHECKS
    return getattr(testing, f"{plugin.kind.upper()}_CHECKS")


def test_every_installed_plugin_loads():
    assert not REGISTRY.notices()


@pytest.mark.parametrize(
    ("plugin", "check"),
    [
        pytest.param(plugin, check, id=f"{plugin.kind}-{plugin.name}-{check.__name__}")
        for plugin in REGISTRY.plugins
        # Each step has an interface of its own, and the tests of its job.
        if plugin.name not in CHECKED_ELSEWHERE and plugin.kind != "step"
        for check in checks_of(plugin)
    ],
)
def test_a_bundled_plugin_conforms(plugin, check):
    check(plugin.value if plugin.kind == "language" else plugin.value(**PARAMETERS.get(plugin.name, {})))


@pytest.mark.parametrize("check", testing.COMBINER_CHECKS)
@pytest.mark.parametrize("entry", [{}, {"encoding": "real", "optimizer": "ga", "params": {"generations": 3}}], ids=str)
def test_an_encoding_with_an_optimizer_is_a_combiner(entry, check):
    [spec] = resolve_ensembles([entry], {}, SettingsChecker(REGISTRY))
    check(spec.combiner)
