import os
from pathlib import Path

import pytest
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
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOTEENS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _one_worker_by_default():
    """Tests already run on every core, and each further worker costs its imports. Those that want two say so."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        yield
