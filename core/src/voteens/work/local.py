"""Jobs on this machine. Even one job at a time runs in a worker, so that a crash in it can be reported."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from voteens.work.jobs import A, Failure, Job, Parcel, R, S, raise_failures, serialise
from voteens.work.worker import Worker, first_to_answer


class LocalExecutor:
    remote = False

    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._idle: list[Worker] = []

    def run(self, function: Callable[[S, A], R], shared: S, jobs: Sequence[Job]) -> Iterator[tuple[int, R]]:
        if not jobs:
            return
        from joblib import cpu_count

        parcel = Parcel.of(function, shared)
        failures: dict[int, Failure] = {}
        yield from self._attempt(parcel, jobs, range(len(jobs)), self._limit or cpu_count(), failures)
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
        running: dict[Worker, int] = {}

        def keep_busy() -> None:
            wanted = min(len(waiting), limit - len(running))
            self._have_idle(wanted)
            for _ in range(wanted):
                worker = self._idle.pop()
                running[worker] = waiting.popleft()
                worker.submit(parcel, serialise(jobs[running[worker]].argument))

        try:
            keep_busy()
            while running:
                worker = first_to_answer(running)
                outcome = worker.answer()
                self._idle.append(worker)
                index = running.pop(worker)
                keep_busy()
                if isinstance(outcome, Failure):
                    failures[index] = outcome
                else:
                    yield index, pickle.loads(outcome)
        finally:
            for worker in running:
                worker.stop()

    def _have_idle(self, count: int) -> None:
        """All are started before any is handed a job, which waits for it to load."""
        for worker in [worker for worker in self._idle if not worker.is_alive]:
            self._idle.remove(worker)
            worker.stop()
        while len(self._idle) < count:
            self._idle.append(Worker())
