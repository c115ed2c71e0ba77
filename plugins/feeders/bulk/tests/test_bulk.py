"""Order, memory and resuming, with tasks that need no model."""

import os
import pickle
import signal
import stat
import sys
import time
import warnings
from contextlib import suppress
from itertools import count, islice

import pytest

from voteens import Document, VoteensError
from voteens.base.errors import VoteensWarning
from voteens_bulk import progress
from voteens_bulk.feeder import MOST_WAITING, Bulk
from voteens_bulk.journal import unpickled


def batches(numbers):
    return ([Document(str(number), file="in", line=number)] for number in numbers)


def interrupted(size, error=KeyboardInterrupt):
    yield from batches(range(size))
    raise error("stop")


def fed(feeder, given, fingerprint="job", task=None):
    """The results, the texts that the task was run on, and what the user was told."""
    seen, told = [], []

    def noting(batch):
        seen.append(batch[0].text)
        return task(batch) if task else [each.text for each in batch]

    with feeder.open(noting, fingerprint, {}, told.append) as feed:
        return list(feed(given)), seen, told


@pytest.fixture
def feeder(tmp_path):
    feeder = Bulk(tmp_path / "out[1].csv")
    with pytest.raises(KeyboardInterrupt):
        fed(feeder, interrupted(40))
    return feeder


def test_an_interrupted_job_does_only_what_is_left_and_leaves_nothing_behind(feeder, tmp_path):
    (tmp_path / ".out[1].csv.0123abcd.partial").touch()
    (other := tmp_path / ".out[1].csv.gz.0123abcd.partial").touch()
    results, seen, told = fed(feeder, batches(range(42)))
    assert (results, seen) == ([str(n) for n in range(42)], ["40", "41"])
    assert "earlier attempt" in told[0]
    assert list(tmp_path.iterdir()) == [other]


def test_only_the_same_batch_of_the_same_job_is_resumed(feeder):
    with suppress(KeyboardInterrupt):
        fed(feeder, interrupted(3), "another job", lambda batch: ["other"])
    assert fed(feeder, batches([0, 77, 2]))[:2] == (["0", "77", "2"], ["77"])


def test_kept_work_is_private_and_is_done_again_if_it_is_damaged(feeder, tmp_path):
    [folder] = tmp_path.iterdir()
    first, second, *_ = files = sorted(folder.iterdir())
    assert sys.platform == "win32" or {stat.S_IMODE(x.stat().st_mode) for x in (folder, *files)} == {0o700, 0o600}
    first.write_bytes(second.read_bytes())
    second.write_bytes(second.read_bytes()[:-1])
    results, seen, _ = fed(feeder, batches(range(40)))
    assert (results, len(seen)) == ([str(n) for n in range(40)], 2)


def test_kept_work_can_run_no_code():
    with pytest.raises(TypeError, match="getpid"):
        unpickled(pickle.dumps([os.getpid]))


def test_a_batch_in_which_a_member_gave_no_answer_is_asked_for_again(tmp_path):
    def task(batch):
        if batch[0].line == 1:
            warnings.warn("llm gave no usable answer", VoteensWarning, stacklevel=1)
        return []

    feeder = Bulk(tmp_path / "out")
    with pytest.warns(VoteensWarning, match="llm"), pytest.raises(VoteensError):
        fed(feeder, interrupted(3, VoteensError), task=task)
    assert fed(feeder, batches(range(3)))[1] == ["1"]


def test_long_work_says_how_far_it_is(monkeypatch):
    assert fed(Bulk(), batches([7]))[2] == []
    monkeypatch.setattr(progress, "LEAST_SECONDS", 0)
    assert fed(Bulk(), batches([7]))[2] == ["0:00:00 1 texts done, up to in:7"]


def with_trouble(folder):
    def task(batch):
        """Batch 1 is slow, and batch 30 has its worker killed, once."""
        number = batch[0].line
        if number == 1:
            time.sleep(0.5)
        if number == 30 and not (folder / "killed").exists():
            (folder / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [number]

    return task


def check_workers(feeder, folder):
    read = []
    with feeder.open(with_trouble(folder), "job", {}, print) as feed:
        for position, result in enumerate(islice(feed(batches(read.append(n) or n for n in count())), 35)):
            assert result == position
            assert len(read) <= position + MOST_WAITING + 4
    assert (folder / "killed").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="It sends SIGKILL.")
def test_endless_input_comes_in_order_and_little_is_read_ahead_though_a_worker_is_killed(tmp_path):
    check_workers(Bulk(jobs=2), tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="It sends SIGKILL.")
def test_so_it_does_on_a_cluster(tmp_path):
    pytest.importorskip("distributed")
    from clusters import local_cluster

    with local_cluster(tmp_path) as cluster:
        check_workers(Bulk(scheduler=cluster.scheduler_address), tmp_path)


def test_a_batch_that_fails_is_named_and_ends_endless_input_and_the_others_are_kept(tmp_path):
    def task(batch):
        if batch[0].line == 3:
            raise VoteensError("it is too long.")
        return [batch[0].text]

    failing = pytest.raises(VoteensError, match="the batch from in:3 to in:3 failed: it is too long")
    with failing, Bulk(tmp_path / "out", jobs=1).open(task, "job", {}, print) as feed:
        list(feed(batches(count())))
    assert fed(Bulk(tmp_path / "out"), batches(range(4)))[1] == ["3"]
