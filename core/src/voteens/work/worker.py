"""One process that does one job at a time.

A pool would not serve: it fails every job in it when one process dies, and cannot say whose job that was. loky starts
the process because, unlike multiprocessing, it can set its environment and does not run the user's script again.
"""

import ctypes
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait

from voteens.work.jobs import ONE_THREAD, Failure, Parcel

_PR_SET_PDEATHSIG = 1
_ENVIRONMENT = ONE_THREAD | {
    "PYTHONHASHSEED": "6640",  # As on Dask's workers, so that a plugin that iterates over a set repeats itself.
    "PYTHONSAFEPATH": "1",  # A user's random.py in the working folder must not stand in for Python's.
}


class Worker:
    def __init__(self) -> None:
        from joblib.externals.loky.backend import get_context

        self.connection, far_end = multiprocessing.Pipe()
        far_lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._parcel: object = None
        self._process = get_context("loky").Process(target=_serve, args=(far_end, far_lifeline), env=_ENVIRONMENT)
        with _interrupts_deferred():
            self._process.start()
        # Once the worker alone holds its ends, its death shows as the end of the pipe.
        far_end.close()
        far_lifeline.close()

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def submit(self, parcel: object, argument: bytes) -> None:
        with suppress(OSError):  # If it has died, `answer` says how.
            self.connection.send((None if parcel is self._parcel else parcel, argument))
        self._parcel = parcel

    def answer(self) -> bytes | Failure:
        try:
            outcome: bytes | Failure = self.connection.recv()
        except (EOFError, OSError):
            self._process.join()
            return _death(self._process.exitcode)
        return outcome

    def stop(self) -> None:
        self._process.terminate()
        self._lifeline.close()
        self.connection.close()
        self._process.join()


def first_to_answer(workers: Iterable[Worker]) -> Worker:
    by_connection: dict[object, Worker] = {worker.connection: worker for worker in workers}
    return by_connection[wait([worker.connection for worker in by_connection.values()])[0]]


def _death(exit_code: int) -> Failure:
    name = next((each.name for each in signal.Signals if each == -exit_code), None)
    if name == "SIGKILL":
        return Failure("its worker process was killed (SIGKILL), most likely for lack of memory", True)
    return Failure(f"it crashed its worker process ({name or f'exit status {exit_code}'})", name == "SIGTERM")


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


def _serve(connection: Connection, lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # Standard output is for results, whatever a plugin prints.
    if sys.platform == "linux":
        # The thread below cannot run while a library such as CRFsuite holds the GIL. The kernel can.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()
    held = Parcel(b"")
    with suppress(EOFError, OSError):  # The run is over.
        while True:
            parcel, argument = connection.recv()
            held = parcel or held
            connection.send(held(argument))


def _exit_when_cut(lifeline: Connection) -> None:
    try:
        lifeline.poll(None)
    finally:
        os._exit(1)
