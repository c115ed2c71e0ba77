"""Jobs on this machine. Even one job at a time runs in a worker, so that a crash in it can be reported."""

from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, islice

from voteens.work.jobs import Failure
from voteens.work.worker import Worker, first_to_answer

Job = tuple[int, bytes]


class LocalDispatch:
    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._idle: list[Worker] = []

    def __call__(self, task: Callable[[bytes], object], arguments: Iterable[bytes]) -> Iterator[tuple[int, object]]:
        from joblib import cpu_count

        jobs = enumerate(arguments)
        for first in jobs:
            killed = yield from self._attempt(task, chain([first], jobs), self._limit or cpu_count())
            # The job that finds memory gone need not be the one that took it, so each gets a fresh worker, alone.
            for job, _ in killed:
                self.close()
                again = yield from self._attempt(task, iter([job]), 1)
                yield from ((index, failure) for (index, _), failure in again)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _attempt(
        self, task: object, jobs: Iterator[Job], limit: int
    ) -> Generator[tuple[int, object], None, list[tuple[Job, Failure]]]:
        """It starts no more jobs once one is worth another try, and returns all that are."""
        running: dict[Worker, Job] = {}
        killed: list[tuple[Job, Failure]] = []

        def keep_busy() -> None:
            wanted = [] if killed else list(islice(jobs, limit - len(running)))
            self._have_idle(len(wanted))
            for job in wanted:
                running[worker := self._idle.pop()] = job
                worker.submit(task, job[1])

        try:
            keep_busy()
            while running:
                worker = first_to_answer(running)
                outcome, job = worker.answer(), running.pop(worker)
                self._idle.append(worker)
                if isinstance(outcome, Failure) and outcome.is_worth_retrying:
                    killed.append((job, outcome))
                    continue
                keep_busy()
                yield job[0], outcome
            return killed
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
