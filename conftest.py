import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_root():
    """The folder of real corpora. Tests that use it are skipped without one."""
    if not os.environ.get("VOTEENS_DATA"):
        pytest.skip("VOTEENS_DATA does not name the folder of corpora")
    return Path(os.environ["VOTEENS_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _private_cache(shared_folder):
    """One for all the processes of a test run, so that a member is trained once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOTEENS_CACHE", str(shared_folder / "cache"))
        yield


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    return own.parent if os.environ.get("PYTEST_XDIST_WORKER") else own


@pytest.fixture(scope="session")
def quickstart(shared_folder):
    """The finished command, and its run folder. It runs once, and leaves its members in the cache for other tests."""
    record, experiment = shared_folder / "quickstart.json", Path(__file__).parent / "examples/quickstart.toml"
    with FileLock(shared_folder / "quickstart.lock"):
        if not record.exists():
            command = [sys.executable, "-m", "voteens", "run", str(experiment)]
            done = subprocess.run(command, cwd=shared_folder, capture_output=True, encoding="utf-8", check=False)
            record.write_text(json.dumps([done.args, done.returncode, done.stdout, done.stderr]))
    done = subprocess.CompletedProcess(*json.loads(record.read_text()))
    assert done.returncode == 0, done.stderr
    return done, shared_folder / "runs/quickstart"


@pytest.fixture(scope="session", autouse=True)
def _one_worker_by_default():
    """Tests already run on every core, and each further worker costs its imports. Those that want two say so."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        yield
