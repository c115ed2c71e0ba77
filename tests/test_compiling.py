import importlib
import os
import subprocess
import sys

import pytest

LOOP = """
import numpy as np

import voteens


@voteens.compiled("int64[::1]", "int64[::1]")
def double(given, into):
    for place in range(len(given)):
        into[place] = 2 * given[place]


double(np.frombuffer(np.arange(3).tobytes(), dtype=np.int64), into := np.zeros(3, dtype=np.int64))
print(*into, "cached" if double.stats.cache_hits else "compiled")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's cache folder is named by XDG_CACHE_HOME")
def test_a_loop_of_a_read_only_install_is_cached_in_the_users_folder_and_runs_with_none(tmp_path):
    (tmp_path / "loop.py").write_text(LOOP)
    # A file in the place of a folder cannot be written to, even by root.
    (tmp_path / "__pycache__").touch()

    def printed(cache):
        environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | {"XDG_CACHE_HOME": str(cache)}
        return subprocess.check_output([sys.executable, tmp_path / "loop.py"], env=environment, text=True).strip()

    assert [printed(tmp_path / "cache") for _ in range(2)] == ["0 2 4 compiled", "0 2 4 cached"]
    assert printed(tmp_path / "__pycache__") == "0 2 4 compiled"


def fresh(folder, **sources):
    """The module `loop`, imported anew with the modules that it uses."""
    for name, source in sources.items():
        (folder / f"{name}.py").write_text(source)
    for each in folder.glob("*.py"):
        sys.modules.pop(each.stem, None)
    importlib.invalidate_caches()
    try:
        return importlib.import_module("loop")
    finally:
        for each in folder.glob("*.py"):
            sys.modules.pop(each.stem, None)


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    return tmp_path


USES_OTHERS = """
import voteens
import values
from helpers import scaled
from values import TABLE


@voteens.compiled("int64")
def total(number):
    return scaled(number) + values.SHIFT + TABLE[1]
"""
HELPERS = "import numba\nfrom values import SCALE\n\n@numba.njit\ndef scaled(number):\n    return number {} SCALE\n"
VALUES = "import numpy as np\nSCALE, SHIFT, TABLE = {}, {}, np.array([0, {}])\n"


def test_a_loop_is_compiled_again_when_anything_that_it_bakes_in_has_changed(plugin):
    first = fresh(plugin, loop=USES_OTHERS, helpers=HELPERS.format("*"), values=VALUES.format(2, 100, 1000))
    assert first.total(5) == 1110
    assert fresh(plugin).total.stats.cache_hits
    assert fresh(plugin, values=VALUES.format(3, 100, 1000)).total(5) == 1115
    assert fresh(plugin, values=VALUES.format(3, 200, 1000)).total(5) == 1215
    assert fresh(plugin, values=VALUES.format(3, 200, 2000)).total(5) == 2215
    assert fresh(plugin, helpers=HELPERS.format("-")).total(5) == 2202


def flipped(content):
    at = content.index(b"\x7fELF" if b"\x7fELF" in content else b"twice") + 100
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def test_a_damaged_cache_file_is_rebuilt_once(plugin):
    fresh(plugin, loop='import voteens\n\n@voteens.compiled("int64")\ndef twice(number):\n    return 2 * number\n')
    (file,) = (plugin / "__pycache__").iterdir()
    for damage in (lambda _: b"", lambda content: content[:500], lambda content: content[::-1], flipped):
        file.write_bytes(damage(file.read_bytes()))
        loops = [fresh(plugin).twice for _ in range(2)]
        assert [(each(4), bool(each.stats.cache_hits)) for each in loops] == [(8, False), (8, True)]
