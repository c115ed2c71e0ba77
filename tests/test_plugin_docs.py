"""The code in docs/plugins.md works as it is printed."""

import importlib
import os
import re
import runpy
import subprocess
import sys
import tomllib

import pytest

from support import ROOT, toy_corpus, voteens_command, write_columns
from voteens import testing

PAGE = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
EXAMPLES = {
    "Ridge": testing.CLASSIFIER_CHECKS,
    "Names": testing.CLASSIFIER_CHECKS,
    "Addresses": testing.RECOGNIZER_CHECKS,
    "Precise": testing.COMBINER_CHECKS,
    "Evolution": testing.OPTIMIZER_CHECKS,
    "Vowels": testing.FEATURE_SET_CHECKS,
    "Favourite": testing.ENCODING_CHECKS,
    "Climb": testing.OPTIMIZER_CHECKS,
    "MARATHI": testing.LANGUAGE_CHECKS,
    "Rows": testing.FORMAT_CHECKS,
    "Verdict": testing.REPORT_CHECKS,
}


def installed(project, source, site):
    """An environment that finds the project as it would after `pip install -e`, which needs a package index."""
    metadata = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    info = site / f"{metadata['name'].replace('-', '_')}-{metadata['version']}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {metadata['name']}\nVersion: {metadata['version']}\n")
    points = (f"{name} = {module}" for name, module in metadata["entry-points"]["voteens"].items())
    (info / "entry_points.txt").write_text("\n".join(["[voteens]", *points]))
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [site, source]))}


@pytest.fixture
def tutorial(tmp_path):
    for name, content in re.findall(r"(?s)\*\*`(\S+)`\*\*.*?```\w+\n(.*?)```", PAGE):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    write_columns(tmp_path / "train.conll", toy_corpus(300))
    return tmp_path


def test_the_tutorials_plugin_passes_its_tests_and_leaves_a_model_that_tags(tutorial):
    options = {"env": installed(tutorial, tutorial, tutorial / "site")}
    tests = subprocess.run([sys.executable, "-m", "pytest"], cwd=tutorial, capture_output=True, text=True, **options)
    assert tests.returncode == 0, tests.stdout

    run = voteens_command("run", "experiment.toml", "--output", "run", "--jobs", 1, cwd=tutorial, **options)
    assert run.returncode == 0, run.stderr
    tagged = voteens_command("tag", tutorial / "run" / "model.voteens", input="near kamopur .\n", **options)
    assert '"LOC"' in tagged.stdout, tagged.stderr


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """All of the page's code as one module, which a worker process can import too."""
    folder = tmp_path_factory.mktemp("examples")
    blocks = re.findall(r"(?s)```python\n(.*?)```", PAGE)
    (folder / "from_docs.py").write_text("\n".join(b for b in blocks if "pytest" not in b), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("from_docs")


@pytest.mark.parametrize(("name", "check"), [(name, check) for name, checks in EXAMPLES.items() for check in checks])
def test_an_example_passes_the_checks_of_its_kind(examples, name, check):
    plugin = getattr(examples, name)
    check(plugin() if callable(plugin) else plugin)


def test_the_example_distribution_runs_its_experiment(tmp_path):
    example = ROOT / "examples" / "plugin"
    env = installed(example, example / "src", tmp_path / "site")
    run = voteens_command("run", example / "experiment.toml", "--output", tmp_path / "run", "--jobs", 1, env=env)
    assert run.returncode == 0, run.stderr
    assert (tmp_path / "run" / "predictions" / "test" / "perceptron-2.conll").exists()


def test_a_run_whose_estimator_cannot_be_saved_finishes_and_says_why_there_is_no_model(tutorial):
    module = tutorial / "voteens_lookup" / "__init__.py"
    ridge = re.search(r"(?s)@attrs.frozen\nclass Ridge.*?(?=```)", PAGE)[0]
    tree = ridge.replace("linear_model", "tree").replace("RidgeClassifier", "ExtraTreeClassifier")
    module.write_text(module.read_text().replace(": Lookup}", ": Ridge}") + tree.replace("alpha=self.alpha", ""))
    (tutorial / "experiment.toml").write_text('data.train = "train.conll"\n[[classifiers]]\nplugin = "lookup"\n')

    env = installed(tutorial, tutorial, tutorial / "site")
    run = voteens_command("run", "experiment.toml", "--output", "run", "--jobs", 1, cwd=tutorial, env=env)

    assert run.returncode == 0, run.stderr
    assert "only pickle could save it" in " ".join(run.stderr.split())
    assert (tutorial / "run" / "results.json").exists()
    assert not (tutorial / "run" / "model.voteens").exists()


def test_the_reference_is_what_the_code_says():
    script = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "run python docs/make_reference.py"
    for line in ("def decode(self, labels: Ints, offsets: Ints) -> Spans:", "    binary: bool = False", "class Step:"):
        assert line in script["page"]()
