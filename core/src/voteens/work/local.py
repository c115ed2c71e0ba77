"""Jobs on this machine. Even one job at a time runs in a worker, so that a crash in it can be reported."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from voteens.work.jobs import Failure
from voteens.work.worker import Worker, first_to_answer


class LocalDispatch:
    def __init__(self, limit: int | None) -> None:
        self._limit = limit
        self._idle: list[Worker] = []

    def __call__(self, task: Callable[[bytes], object], arguments: Sequence[bytes]) -> Iterator[tuple[int, object]]:
        from joblib import cpu_count

        short_of_memory = []
        for index, outcome in self._attempt(task, arguments, range(len(arguments)), self._limit or cpu_count()):
            if isinstance(outcome, Failure) and outcome.short_of_memory:
                short_of_memory.append(index)
            else:
                yield index, outcome
        # The job that finds memory gone need not be the one that took it, so each gets a fresh worker, alone.
        for index in short_of_memory:
            self.close()
            yield from self._attempt(task, arguments, [index], 1)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    def _attempt(
        self, task: object, arguments: Sequence[bytes], indices: Iterable[int], limit: int
    ) -> Iterator[tuple[int, bytes | Failure]]:
        waiting = deque(indices)
        running: dict[Worker, int] = {}

        def keep_busy() -> None:
            wanted = min(len(waiting), limit - len(running))
            self._have_idle(wanted)
            for _ in range(wanted):
                worker = self._idle.pop()
                running[worker] = waiting.popleft()
                worker.submit(task, arguments[running[worker]])

        try:
            keep_busy()
            while running:
                worker = first_to_answer(running)
                outcome = worker.answer()
                self._idle.append(worker)
                index = running.pop(worker)
                keep_busy()
                yield index, outcome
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
