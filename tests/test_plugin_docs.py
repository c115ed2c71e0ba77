"""The code in docs/plugins.md works as it is printed."""

import os
import re
import subprocess
import sys
import tomllib

import pytest

from support import ROOT, toy_corpus, voteens_command, write_columns

PAGE = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
EXAMPLES = {
    "Ridge()": "CLASSIFIER",
    "Vowels()": "FEATURE_SET",
    "Favourite()": "ENCODING",
    "Climb()": "OPTIMIZER",
    "MARATHI": "LANGUAGE",
    "Rows()": "FORMAT",
    "Verdict()": "REPORT",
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


def assert_tests_pass(folder, **options):
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def tutorial(tmp_path):
    for name, content in re.findall(r"(?s)\*\*`(\S+)`\*\*.*?```\w+\n(.*?)```", PAGE):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content, encoding="utf-8")
    write_columns(tmp_path / "train.conll", toy_corpus(300))
    return tmp_path


def test_the_tutorials_plugin_passes_its_tests_and_leaves_a_model_that_tags(tutorial):
    options = {"env": installed(tutorial, tutorial, tutorial / "site")}
    assert_tests_pass(tutorial, **options)

    run = voteens_command("run", "experiment.toml", "--output", "run", "--jobs", 1, cwd=tutorial, **options)
    assert run.returncode == 0, run.stderr
    tagged = voteens_command("tag", tutorial / "run" / "model.voteens", input="near kamopur .\n", **options)
    assert '"LOC"' in tagged.stdout, tagged.stderr


def test_each_example_passes_the_checks_of_its_kind(tmp_path):
    blocks = [block for block in re.findall(r"(?s)```python\n(.*?)```", PAGE) if "pytest" not in block]
    (tmp_path / "from_docs.py").write_text("\n".join(blocks), encoding="utf-8")
    tests = "".join(
        f"@pytest.mark.parametrize('check', {kind}_CHECKS)\ndef test_{kind}(check): check({plugin})\n"
        for plugin, kind in EXAMPLES.items()
    )
    (tmp_path / "test_it.py").write_text(
        f"import pytest\nfrom from_docs import *\nfrom voteens.testing import *\n{tests}"
    )
    assert_tests_pass(tmp_path)


def test_the_example_distribution_runs_its_experiment(tmp_path):
    example = ROOT / "examples" / "plugin"
    env = installed(example, example / "src", tmp_path / "site")
    run = voteens_command("run", example / "experiment.toml", "--output", tmp_path / "run", "--jobs", 1, env=env)
    assert run.returncode == 0, run.stderr
    assert (tmp_path / "run" / "predictions" / "test" / "perceptron-2.conll").exists()
