import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

from support import toy_corpus
from voteens import InputFile, Language, Text
from voteens.work.fingerprint import code_digest, digest


def test_different_values_have_different_digests():
    values = [
        *(None, True, 1, 1.0, "1", b"1", "", b"", [], {}, set(), [[]], "[]", [None]),
        *(["ab", "c"], ["a", "bc"], [["a"], "b"], [["a", "b"]], {"a": "b"}, {"b": "a"}, {("a", "b")}, "\ud800"),
        *(np.zeros(4, np.int32), np.zeros(4, np.float32), np.zeros((2, 2), np.int32), np.zeros(2, np.int64)),
        *(InputFile("a", b"x"), InputFile("a", b"y"), Language(), Language(rare_below=5), Language(split=digest)),
        *(Text.from_sentences([["a", "b"]]), Text.from_sentences([["a"], ["b"]])),
    ]
    for first, second in itertools.combinations(values, 2):
        assert digest(first) != digest(second), (first, second)


def test_equal_values_have_one_digest():
    assert digest({"a": [1, 2], "b": np.int64(3)}) == digest({"b": 3, "a": (1, 2)})
    table = np.arange(6).reshape(2, 3)
    assert digest(table.T) == digest(np.ascontiguousarray(table.T))


def test_what_a_text_has_memoised_does_not_count():
    text = toy_corpus().text
    text.memo("words", lambda: text.words)
    assert digest(text) == digest(toy_corpus().text)


def test_a_set_has_the_same_digest_in_another_process():
    script = "from voteens.work.fingerprint import digest; print(digest(frozenset('abcdefgh')))"
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "1"})
    assert printed.decode().strip() == digest(frozenset("abcdefgh"))


def test_a_value_that_cannot_be_hashed_whole_is_refused():
    with pytest.raises(TypeError, match="object"):
        digest([object()])


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(content)


def library(name, version, *requires):
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requires)]
    return {f"{name}-{version}.dist-info/METADATA": "\n".join(lines)}


@pytest.fixture
def plugin_root(tmp_path, monkeypatch):
    files = {
        "edited/__init__.py": "def fit():\n    import os, beside\n",
        "edited/model.py": "RATE = 1",
        "edited/words.txt": "a",
        "beside.py": "RATE = 1",
        "unrelated.py": "RATE = 1",
        "edited-1.dist-info/entry_points.txt": "[voteens]\nedited = edited.model",
    }
    write(tmp_path, files | library("edited", 1, "wrapper>=1") | library("wrapper", 1, "engine") | library("engine", 1))
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("edited/model.py", True),
        ("edited/words.txt", True),
        ("edited/new.py", True),
        ("beside.py", True),
        ("unrelated.py", False),
        ("edited/__pycache__/model.pyc", False),
        ("edited/.model.py.swp", False),
    ],
)
def test_an_edit_counts_if_the_plugin_can_depend_on_it(plugin_root, name, counts):
    before = code_digest("edited.model")
    write(plugin_root, {name: "RATE = 2"})
    assert (code_digest("edited.model") != before) == counts


def test_upgrading_a_library_under_a_library_counts(plugin_root):
    before = code_digest("edited.model")
    (plugin_root / "engine-1.dist-info").rename(plugin_root / "engine-2.dist-info")
    write(plugin_root, library("engine", 2))
    os.utime(plugin_root, (0, 0))  # The clock may not have ticked since the folder was made.
    assert code_digest("edited.model") != before
