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
