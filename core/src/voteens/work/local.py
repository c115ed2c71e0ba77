"""Jobs on this machine. Even one job at a time runs in a worker, so that a crash in it can be reported."""

import ctypes
import multiprocessing
import os
import pickle
import re
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection

from voteens.work.jobs import ONE_THREAD, A, Failure, Job, Parcel, R, S, raise_failures, serialise

_PR_SET_PDEATHSIG = 1
_WORKER_ENVIRONMENT = ONE_THREAD | {
    "PYTHONHASHSEED": "6640",  # As on Dask's workers, so that a plugin that iterates over a set repeats itself.
    "PYTHONSAFEPATH": "1",  # A user's random.py in the working folder must not stand in for Python's.
    "PYTHONFAULTHANDLER": os.environ.get("PYTHONFAULTHANDLER", ""),
}


class LocalExecutor:
    remote = False

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._idle: list[_Worker] = []

    def run(self, function: Callable[[S, A], R], shared: S, jobs: Sequence[Job]) -> Iterator[tuple[int, R]]:
        if not jobs:
            return
        from joblib import cpu_count

        parcel = Parcel.of(function, shared)
        limit = min(self._limit or cpu_count(), len(jobs))
        failures: dict[int, Failure] = {}
        yield from self._attempt(parcel, jobs, range(len(jobs)), limit, failures)
        # The job that finds memory gone need not be the one that took it, so each gets a fresh worker, alone.
        for index in [index for index, failure in failures.items() if failure.short_of_memory]:
            self.close()
            del failures[index]
            yield from self._attempt(parcel, jobs, [index], 1, failures)
        raise_failures(jobs, failures)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _attempt(
        self, parcel: Parcel, jobs: Sequence[Job], indices: Iterable[int], limit: int, failures: dict[int, Failure]
    ) -> Iterator[tuple[int, R]]:
        waiting = deque(indices)
        running: dict[Future[bytes | Failure], tuple[int, _Worker]] = {}

        def keep_busy() -> None:
            while waiting and len(running) < limit:
                argument = serialise(jobs[waiting[0]].argument)
                with _interrupts_deferred():
                    worker = self._idle.pop() if self._idle else _Worker()
                    try:
                        running[worker.submit(parcel, argument)] = waiting[0], worker
                        waiting.popleft()
                    except BrokenExecutor:  # It died while idle, which is no job's fault.
                        worker.stop()

        try:
            keep_busy()
            while running:
                future = wait(running, return_when=FIRST_COMPLETED).done.pop()
                index, worker = running.pop(future)
                try:
                    outcome = future.result()
                    self._idle.append(worker)
                except BrokenExecutor as error:
                    outcome = _death(error)
                    worker.stop()
                keep_busy()
                if isinstance(outcome, Failure):
                    failures[index] = outcome
                else:
                    yield index, pickle.loads(outcome)
        finally:
            for _, worker in running.values():
                worker.stop()


class _Worker:
    """A pool of one process. A larger pool fails every job in it when one process dies, and cannot say whose it was."""

    def __init__(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self._lifeline = multiprocessing.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(1, initializer=_start, initargs=self._lifeline[:1], env=_WORKER_ENVIRONMENT)
        self._parcel: Parcel | None = None

    def submit(self, parcel: Parcel, argument: bytes) -> Future[bytes | Failure]:
        news = None if parcel is self._parcel else parcel
        future: Future[bytes | Failure] = self._pool.submit(_perform, news, argument)
        self._parcel = parcel
        return future

    def stop(self) -> None:
        self._pool.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


def _death(error: BrokenExecutor) -> Failure:
    found = re.search(r"\{(\w+)\((-?\d+)\)\}", str(error))
    if found and found[1] == "SIGKILL":
        return Failure("its worker process was killed (SIGKILL), most likely for lack of memory", short_of_memory=True)
    cause = f" ({found[1] if found[1].startswith('SIG') else f'exit status {found[2]}'})" if found else ""
    return Failure(f"it crashed its worker process{cause}")


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """A process started in here inherits the block, and so prints no traceback if Ctrl-C comes while it loads."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Left to start with the first worker, it would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


# The rest runs in the worker.

_held = Parcel(b"")


def _start(lifeline: Connection) -> None:
    from joblib.externals.loky import process_executor

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # Standard output is for results, whatever a plugin prints.
    # loky takes a worker that grows for one that leaks, and would replace it and the features that it has kept.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    if sys.platform == "linux":
        # The thread below cannot run while a library such as CRFsuite holds the GIL. The kernel can.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()


def _exit_when_cut(lifeline: Connection) -> None:
    try:
        lifeline.poll(None)
    finally:
        os._exit(1)


def _perform(parcel: Parcel | None, argument: bytes) -> bytes | Failure:
    global _held
    _held = parcel or _held
    return _held.perform(argument)
