"""The functions are nested so that they travel by value: a worker cannot import a test module."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import nullcontext

import psutil
import pytest
from distributed import Client

from clusters import local_cluster
from voteens import VoteensError, open_workers
from voteens.plugins.registry import Plugin, Registry
from voteens.testing import EXECUTOR_CHECKS
from voteens_dask import Dask
from voteens_dask import cluster as cluster_module


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("dask")) as started:
        yield started


@pytest.fixture(scope="module", params=["local", "dask"])
def executor(request):
    address = request.getfixturevalue("cluster").scheduler_address if request.param == "dask" else None
    with open_workers(2, address) as opened:
        yield opened


def jobs_named(*names):
    return [(name, name) for name in names]


def results_and_error(results):
    found = {}
    with pytest.raises(VoteensError) as raised:
        found.update(results)
    return found, str(raised.value)


def test_one_copy_of_what_is_shared_serves_all_the_jobs_of_a_worker_in_one_run(executor):
    def count(seen, _):
        seen.append(None)
        return os.getpid(), len(seen)

    for _ in range(2):
        results = dict(executor.run(count, [], jobs_named(*"abcdefgh")))
        assert sorted(results) == list(range(8))
        for process in {process for process, _ in results.values()}:
            counts = sorted(count for owner, count in results.values() if owner == process)
            assert counts == list(range(1, len(counts) + 1))


def test_a_job_has_its_process_and_one_thread_to_itself(executor):
    def mark(_, number):
        from threadpoolctl import threadpool_info

        os.environ["RUNNING_JOB"] = str(number)
        time.sleep(0.05)
        return os.environ["RUNNING_JOB"], {pool["num_threads"] for pool in threadpool_info()}

    results = dict(executor.run(mark, None, [("mark", number) for number in range(6)]))
    assert results == {number: (str(number), {1}) for number in range(6)}


def test_jobs_that_raise_are_named_with_why_after_the_others_have_finished(executor):
    def act(_, name):
        errors = {"raises": KeyError("k"), "exits": SystemExit(1), "hungry": MemoryError(), "wrong": VoteensError("no")}
        if name in errors:
            raise errors[name]
        return name

    found, message = results_and_error(executor.run(act, None, jobs_named("raises", "exits", "hungry", "wrong", "ok")))
    assert found == {4: "ok"}
    assert [line.split(" (raised at")[0] for line in message.splitlines()] == [
        "raises failed: KeyError: 'k'",
        "exits failed: SystemExit: 1",
        "hungry failed: it ran out of memory",
        "wrong failed: no",
    ]


def test_a_crash_is_pinned_on_its_job_and_not_on_those_beside_it(executor):
    def act(_, name):
        time.sleep(0.1)
        return ctypes.string_at(0) if name == "crasher" else name

    found, message = results_and_error(executor.run(act, None, jobs_named("a", "crasher", "b", "c")))
    assert found == {0: "a", 2: "b", 3: "c"}
    assert message.startswith("crasher failed: ")
    assert "crash" in message.removeprefix("crasher")
    assert "\n" not in message


def test_a_job_whose_worker_is_killed_once_is_run_again(executor, tmp_path):
    def act(folder, name):
        with (folder / name).open("a") as log:
            log.write("x")
        if name == "unlucky" and (folder / name).read_text() == "x":
            os.kill(os.getpid(), signal.SIGKILL)

    assert len(list(executor.run(act, tmp_path, jobs_named("unlucky", "a", "b")))) == 3
    assert [(tmp_path / name).read_text() for name in ("unlucky", "a", "b")] == ["xx", "x", "x"]


def test_with_one_worker_a_death_is_named_and_one_between_jobs_is_not():
    def act(_, name):
        return os.kill(os.getpid(), signal.SIGKILL) if name == "hungry" else os.getpid()

    with open_workers(1, None) as executor:
        found, message = results_and_error(executor.run(act, None, jobs_named("hungry", "ok")))
        assert message.startswith("hungry failed: ")
        assert "memory" in message
        assert list(found) == [1]
        [(_, idle)] = executor.run(act, None, jobs_named("ok"))
        os.kill(idle, signal.SIGKILL)
        assert has_ended(idle)
        assert len(list(executor.run(act, None, jobs_named("ok")))) == 1


def test_no_more_workers_start_than_there_are_jobs():
    def workers():
        return {child for child in psutil.Process().children() if "LokyProcess" in " ".join(child.cmdline())}

    before = workers()
    with open_workers(4, None) as executor:
        assert list(executor.run(max, 0, [])) == []
        assert workers() == before
        assert list(executor.run(max, 0, [("one", 1)])) == [(0, 1)]
        assert len(workers() - before) == 1
    assert workers() == before


def has_ended(process):
    for _ in range(200):
        try:
            if psutil.Process(process).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


UNGUARDED_SCRIPT = """
import ctypes, os, sys
from voteens import open_workers

def hold_the_gil(shared, argument):
    print(os.getpid(), flush=True)
    ctypes.PyDLL(None).sleep(60)

with open_workers(1, None) as executor:
    list(executor.run(hold_the_gil, None, [("stuck", None)]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere an orphan ends when it gets the GIL back")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_worker_that_holds_the_gil_does_not_outlive_its_parent(tmp_path, stop):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], stderr=subprocess.PIPE) as parent:
        worker = int(parent.stderr.readline())
        parent.send_signal(stop)
        assert has_ended(worker)


def test_every_listener_of_the_test_cluster_is_on_the_loopback_address(cluster):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [each for process in processes for each in process.net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_a_worker_that_lacks_a_plugin_or_has_loaded_older_code_is_reported_at_once(cluster, tmp_path, monkeypatch):
    def open_with_plugin():
        with open_workers(
            None, cluster.scheduler_address, {"mine": Plugin("classifier", "mine", None, "mine", "my-kit", "1").label}
        ):
            pass

    (tmp_path / "mine.py").write_text("RATE = 1")
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)
        monkeypatch.syspath_prepend(tmp_path)
        with pytest.raises(VoteensError, match=r"tcp://127.0.0.1:\d+ lacks the classifier 'mine' \(my-kit\)"):
            open_with_plugin()
        client.run(lambda: sys.path.append(str(tmp_path)))
    open_with_plugin()
    (tmp_path / "mine.py").write_text("RATE = 2")
    with pytest.raises(VoteensError, match="has different code for the classifier 'mine'"):
        open_with_plugin()


def test_a_cluster_with_no_worker_is_not_waited_on_for_ever(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "WORKER_WAIT_SECONDS", 0)
    with local_cluster(tmp_path, workers=0) as empty, open_workers(None, empty.scheduler_address) as executor:
        assert "has had no worker" in results_and_error(executor.run(max, 0, [("one", 1)]))[1]


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "nonsense://127.0.0.1", ""):
            with pytest.raises(VoteensError, match=f"scheduler at '{address}'"), open_workers(None, address):
                pass


@pytest.mark.parametrize("check", EXECUTOR_CHECKS)
def test_the_dask_executor_conforms(cluster, check):
    check(Dask(cluster.scheduler_address))


def test_without_the_plugin_its_install_command_is_given(monkeypatch):
    monkeypatch.setattr(Registry, "discover", lambda: Registry(()))
    with pytest.raises(VoteensError, match=r"pip install \./plugins/executors/dask"), open_workers(None, "nonsense://"):
        pass


def test_an_address_goes_to_the_executor_that_its_scheme_names(monkeypatch):
    class InPlace:
        def __init__(self, address):
            self.address = address

        def connect(self, find_faults):
            assert find_faults() == []
            return nullcontext(lambda task, arguments: [(0, task(arguments[0])), (1, VoteensError(self.address))])

    registry = Registry((Plugin("executor", "here", InPlace, "voteens", "mine", "1"),))
    monkeypatch.setattr(Registry, "discover", lambda: registry)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    with open_workers(None, "here://x") as workers:
        assert results_and_error(workers.run(max, 3, [("a", 5), ("b", 1)])) == ({0: 5}, "b failed: here://x")


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(VoteensError, match=r"\[dask\]"), open_workers(None, "nonsense://"):
        pass


def test_a_scheduler_that_is_lost_during_a_run_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with local_cluster(tmp_path, workers=0) as lost, open_workers(None, lost.scheduler_address) as executor:
        threading.Timer(0.2, lost.close).start()
        assert "was lost" in results_and_error(executor.run(max, 0, [("one", 1)]))[1]
