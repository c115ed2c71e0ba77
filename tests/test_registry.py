import json
import os
import subprocess
import sys

import pytest

from support import toy_corpus, voteens_command, write_columns

CLASSIFIER = """
import attrs, voteens
VOTEENS_INTERFACE = 1

@attrs.frozen
class Mine:
    def fit(self, batch, labels, rng): ...
    def load(self, state): ...

@voteens.hookimpl
def voteens_classifiers():
    return {"mine": Mine}
"""


def installed(folder, source):
    (folder / "stranger.py").write_text(source)
    (folder / "acme_tagger-2.0.dist-info").mkdir()
    (folder / "acme_tagger-2.0.dist-info/METADATA").write_text(
        "Metadata-Version: 2.1\nName: acme-tagger\nVersion: 2.0\n"
    )
    (folder / "acme_tagger-2.0.dist-info/entry_points.txt").write_text("[voteens]\nacme = stranger\n")
    return os.environ | {"PYTHONPATH": str(folder)}


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import a_missing_library", "a_missing_library"),
        ("raise SystemExit(3)", "SystemExit"),
        (CLASSIFIER.replace("INTERFACE = 1", "INTERFACE = 7"), "interface version 7"),
        (CLASSIFIER.replace("VOTEENS_INTERFACE = 1", ""), "Add VOTEENS_INTERFACE = 1"),
        (CLASSIFIER.replace("voteens_classifiers", "voteens_classifier"), "voteens_classifier"),
        (CLASSIFIER.replace("def load", "def lode"), "lacks load"),
        (CLASSIFIER.replace("@voteens.hookimpl", ""), "hookimpl"),
        (CLASSIFIER.replace('"mine"', '"crf"'), "provided by both"),
    ],
)
def test_a_faulty_plugin_is_named_and_the_others_are_still_listed(tmp_path, source, reason):
    done = voteens_command("plugins", "--json", env=installed(tmp_path, source))
    assert done.returncode == 0
    assert "acme-tagger" in done.stderr
    assert reason in done.stderr
    assert "hmm" in {plugin["name"] for plugin in json.loads(done.stdout)}


def test_a_clash_stops_only_the_experiments_that_use_the_name(tmp_path):
    environment = installed(tmp_path, CLASSIFIER.replace('"mine"', '"crf"'))
    write_columns(tmp_path / "train.txt", toy_corpus())
    (tmp_path / "e.toml").write_text('[data]\ntrain = "train.txt"\n[[classifiers]]\nplugin = "hmm"\n')
    assert voteens_command("run", "e.toml", cwd=tmp_path, env=environment).returncode == 0
    done = voteens_command("run", "e.toml", "--set", "classifiers.0.plugin=crf", cwd=tmp_path, env=environment)
    assert done.returncode == 2
    assert "acme-tagger" in done.stderr


def test_listing_plugins_imports_nothing_heavy():
    code = "import sys; from voteens.cli import app; app(['plugins'], standalone_mode=False); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "population = 100" in printed
    heavy = {"scipy", "sklearn", "nltk", "platypus", "matplotlib", "torch", "pycrfsuite", "joblib", "distributed"}
    assert not heavy & set(printed.splitlines()[-1].split())
