import errno
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support import voteens_command
from voteens.work.cache import Cache, default_folder

STATE = {"labels": np.arange(50), "names": ["O", "B-ఊరు"]}


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def is_state(found):
    return found["names"] == STATE["names"] and np.array_equal(found["labels"], STATE["labels"])


def test_what_was_put_is_found_under_its_key_alone(tmp_path):
    assert Cache(tmp_path / "new").put("../a key", STATE)
    assert is_state(Cache(tmp_path / "new").get("../a key"))
    assert Cache(tmp_path / "new").get("another") is None
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


def test_an_entry_damaged_anywhere_is_a_miss_or_still_right(tmp_path):
    cache = Cache(tmp_path)
    cache.put("key", STATE)
    [path] = files_in(tmp_path)
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        assert (found := cache.get("key")) is None or is_state(found)
        path.write_bytes(whole[:place])
        assert cache.get("key") is None
    assert cache.put("key", STATE)
    assert is_state(cache.get("key"))


def test_an_entry_copied_over_another_is_a_miss(tmp_path):
    cache = Cache(tmp_path)
    cache.put("a", {"value": 1})
    [first] = files_in(tmp_path)
    cache.put("b", {"value": 2})
    [second] = set(files_in(tmp_path)) - {first}
    second.write_bytes(first.read_bytes())
    assert cache.get("b") is None


def test_a_full_disk_leaves_the_cache_as_it_was(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    cache = Cache(tmp_path)
    cache.put("old", STATE)
    before = files_in(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    assert not cache.put("old", {"value": 1})
    assert not cache.put("new", STATE)
    assert files_in(tmp_path) == before
    assert is_state(cache.get("old"))


def test_a_reader_never_sees_half_of_an_entry_that_others_are_writing(tmp_path):
    cache = Cache(tmp_path)
    cache.put("key", STATE)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: cache.put("key", STATE) and is_state(cache.get("key")), range(60)))


@pytest.mark.parametrize("name", ["crf", "..", "../../up", "/root"])
def test_a_plugin_folder_is_inside_the_cache_whatever_its_name(tmp_path, name):
    folder = Cache(tmp_path).plugin_folder(name)
    assert folder.is_dir()
    assert folder.resolve().parent.parent == tmp_path


def test_the_environment_names_the_default_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("VOTEENS_CACHE", str(tmp_path))
    assert default_folder() == tmp_path
    monkeypatch.setenv("VOTEENS_CACHE", "")
    assert "voteens" in default_folder().parts


def test_the_command_shows_the_size_and_clears_none_of_the_users_files(tmp_path):
    (tmp_path / "plugins").mkdir()
    own = [tmp_path / "corpus.zip", tmp_path / "plugins" / "mine.py"]
    for path in own:
        path.write_bytes(bytes(500_000))
    cache = Cache(tmp_path)
    cache.put("key", {"weights": np.zeros(1_000_000, dtype=np.uint8)})
    (cache.plugin_folder("encoder") / "vectors").write_bytes(bytes(2_000_000))
    assert "1 entry, 3.0 MB" in voteens_command("cache", "--cache", tmp_path).stdout
    assert "removed 1 entry" in voteens_command("cache", "--cache", tmp_path, "--clear").stdout
    assert files_in(tmp_path) == own
