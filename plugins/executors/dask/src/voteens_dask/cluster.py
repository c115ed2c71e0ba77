"""Jobs on an existing Dask cluster.

Each worker is given one job at a time, so when a worker dies it is known whose job that was. Tasks hold only bytes and
names from the standard library, so the scheduler needs neither voteens nor any plugin.
"""

import logging
import operator
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

import attrs
from distributed import Client, KilledWorker
from threadpoolctl import threadpool_limits

from voteens import VoteensError

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60
_POLL_SECONDS = 0.5
_ATTEMPTS = 2
_DIED = object()
_DEATH = VoteensError(f"{_ATTEMPTS} Dask workers died while running it. It crashes its worker or runs out of memory")
_DEATH_OF_LAST = VoteensError("its Dask worker died while running it, and no worker was left to try it again")


@contextmanager
def connect(address: str) -> Iterator[Client]:
    try:
        if not address.strip():
            raise ValueError("it is empty")  # Dask would fill in an address of its own.
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise VoteensError(
            f"cannot reach a Dask scheduler at '{address}': {error}. An address looks like tcp://HOST:8786."
        ) from None
    # Dask logs a traceback for each call that a lost scheduler fails. The run's own error says it once.
    log = logging.getLogger("distributed")
    level = log.level
    log.setLevel(logging.CRITICAL + 1)
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close()
        log.setLevel(level)


class Cluster:
    def __init__(self, client: Client, find_faults: Callable[[], Sequence[str]]) -> None:
        self._client = client
        self._address = client.scheduler.address
        self._find_faults = find_faults
        self._checked: set[str] = set()
        self._workers()

    def __call__(self, task: Callable[[bytes], Any], arguments: Iterable[bytes]) -> Iterator[tuple[int, Any]]:
        with self._connected():
            yield from self._outcomes(_Delivery(task), arguments)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # What a client raises once its scheduler is gone depends on the moment.
            if self._client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise VoteensError(f"the connection to the Dask scheduler at {self._address} was lost.") from None

    def _outcomes(self, delivery: "_Delivery", arguments: Iterable[bytes]) -> Iterator[tuple[int, Any]]:
        jobs = enumerate(arguments)
        waiting = deque(islice(jobs, None if isinstance(arguments, Sequence) else 1))
        running: dict[str, tuple[int, bytes, Any]] = {}
        delivered: dict[str, Any] = {}
        deaths: Counter[int] = Counter()
        finished: SimpleQueue[Any] = SimpleQueue()
        last_seen = time.monotonic()
        while waiting or running:
            workers = self._workers()
            for worker, (index, argument, future) in list(running.items()):
                if worker in workers and not future.done():
                    continue
                del running[worker]
                if (outcome := _outcome(future)) is not _DIED:
                    yield index, outcome
                    continue
                del delivered[worker]
                self._checked.discard(worker)
                deaths[index] += 1
                if deaths[index] == _ATTEMPTS:
                    yield index, _DEATH
                else:
                    # Last, so that the others are done if it takes another worker with it.
                    waiting.append((index, argument))
            for worker in sorted((workers & self._checked) - running.keys()):
                if not waiting:
                    break
                if worker not in delivered or delivered[worker].status != "finished":
                    try:
                        [delivered[worker]] = self._client.scatter([delivery], [worker], hash=False, direct=False)
                    except (OSError, KeyError):  # It has just left.
                        continue
                index, argument = waiting.popleft()
                future = self._client.submit(operator.call, delivered[worker], argument, workers=[worker], pure=False)
                future.add_done_callback(lambda _: finished.put(None))
                running[worker] = index, argument, future
                waiting += islice(jobs, 0 if waiting else 1)  # The next is read while the workers are busy.
            if running:
                last_seen = time.monotonic()
            elif waiting and time.monotonic() - last_seen > WORKER_WAIT_SECONDS:
                idle = VoteensError(
                    f"the Dask cluster at {self._address} has had no worker for {WORKER_WAIT_SECONDS} s"
                )
                yield from ((index, _DEATH_OF_LAST if deaths[index] else idle) for index, _ in waiting)
                return
            if waiting or running:
                with suppress(Empty):
                    finished.get(timeout=_POLL_SECONDS)

    def _workers(self) -> set[str]:
        """The workers that are there now. One that is new must have the same code as this process."""
        try:
            present = set(self._client.nthreads())
            new = sorted(present - self._checked)
            answers = self._client.run(self._find_faults, workers=new, on_error="return") if new else {}
        except (OSError, AttributeError, CancelledError):
            raise VoteensError(f"the connection to the Dask scheduler at {self._address} was lost.") from None
        faults: dict[str, list[str]] = {}
        for worker, answer in answers.items():
            if not isinstance(answer, OSError):  # One that has just left is no fault.
                self._checked.add(worker)
                for fault in [f"cannot load voteens: {answer}"] if isinstance(answer, Exception) else answer:
                    faults.setdefault(fault, []).append(worker)
        if faults:
            lines = [f"Dask worker {', '.join(workers)} {fault}." for fault, workers in faults.items()]
            raise VoteensError("\n".join([*lines, "Install the same code as here on every worker, and restart them."]))
        return present


def _outcome(future: Any) -> Any:
    """`_DIED` if its worker did."""
    if future.status not in ("finished", "error"):
        future.cancel()
        return _DIED
    try:
        return future.result()
    except (KilledWorker, CancelledError):
        return _DIED
    except Exception as error:  # Dask itself failed to run the task.
        return VoteensError(f"{type(error).__name__}: {error}")


# The rest runs in the worker.

_ONE_JOB_AT_A_TIME = threading.Lock()


@attrs.frozen
class _Delivery:
    """A task as data that Dask keeps on a worker, and drops when the run is over."""

    task: Callable[[bytes], Any]

    def __call__(self, argument: bytes) -> Any:
        # Another client may use the same process.
        with _ONE_JOB_AT_A_TIME, threadpool_limits(1):
            return self.task(argument)
