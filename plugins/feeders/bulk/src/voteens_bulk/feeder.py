"""Batches through a task: in order, in bounded memory, on workers if asked, and never twice."""

import io
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import chain, count
from pathlib import Path
from typing import Any, TypeAlias

import attrs

from voteens import Document, VoteensError, Workers, open_workers
from voteens_bulk.journal import Journal, unpickled
from voteens_bulk.progress import Progress

MOST_WAITING = 16
"""Finished batches that may wait for a slower one before them."""

Outcome: TypeAlias = tuple[bytes, list[Warning]]
"""A batch's results, pickled, and the warnings that came with them."""


@attrs.frozen
class Bulk:
    """Tags on workers or a cluster, shows progress, and resumes a job that was interrupted."""

    output: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None

    @contextmanager
    def open(
        self, task: Callable[..., Any], fingerprint: str, needs: Mapping[str, str], tell: Callable[[str], None]
    ) -> Iterator[Callable[[Iterable[list[Document]]], Iterator[Any]]]:
        journal, is_here = Journal.beside(self.output, fingerprint), self.jobs is None and self.scheduler is None
        needs = {**needs, __name__: "the feeder 'bulk'"}
        with nullcontext() if is_here else open_workers(self.jobs, self.scheduler, needs) as workers:
            try:
                yield _Feed(task, workers, journal, Progress(tell))
            except BaseException:
                if journal and journal.folder.is_dir():
                    tell(f"The work done so far is kept in {journal.folder}. Run the command again to go on from it.")
                raise
        if journal:
            journal.remove()


@attrs.define
class _Batch:
    size: int
    reached: str
    key: str
    results: bytes | None
    was_kept: bool


@attrs.frozen
class _Feed:
    task: Callable[[list[Document]], Iterable[Any]]
    workers: Workers | None
    journal: Journal | None
    progress: Progress

    def __call__(self, batches: Iterable[list[Document]]) -> Iterator[Any]:
        faults: list[VoteensError] = []
        for batch in self._in_order(_up_to_a_fault(batches, faults)):
            assert batch.results is not None
            yield from unpickled(batch.results)
            self.progress.add(batch.size, batch.reached, was_kept=batch.was_kept)
        if faults:
            raise faults[0]

    def _in_order(self, batches: Iterator[list[Document]]) -> Iterator[_Batch]:
        waiting: deque[_Batch] = deque()
        for first in batches:  # A round lasts to the end of the input, unless too many batches come to wait.
            handed: dict[int, _Batch] = {}
            for index, outcome in self._outcomes(self._jobs(chain([first], batches), waiting, handed)):
                self._finish(handed.pop(index), outcome)
                while waiting and waiting[0].results is not None:
                    yield waiting.popleft()
            while waiting:
                yield waiting.popleft()

    def _jobs(
        self, batches: Iterable[list[Document]], waiting: deque[_Batch], handed: dict[int, _Batch]
    ) -> Iterator[tuple[str, Any]]:
        """Every batch joins `waiting`. One whose results were not kept is a job, and joins `handed` under its index."""
        indices = count()
        for documents in batches:
            pickled = _pickled(documents) if self.journal or self.workers else b""
            key = self.journal.key(pickled) if self.journal else ""
            kept = self.journal.get(key) if self.journal else None
            waiting.append(batch := _Batch(len(documents), _place(documents[-1]), key, kept, kept is not None))
            if kept is None:
                handed[next(indices)] = batch
                yield (
                    f"the batch from {_place(documents[0])} to {batch.reached}",
                    pickled if self.workers else documents,
                )
            if len(waiting) - len(handed) >= MOST_WAITING:
                return

    def _outcomes(self, jobs: Iterator[tuple[str, Any]]) -> Iterator[tuple[int, Outcome]]:
        if self.workers:
            return self.workers.run(_outcome_of_pickled, self.task, jobs)
        return enumerate(_outcome(self.task, documents) for _, documents in jobs)

    def _finish(self, batch: _Batch, outcome: Outcome) -> None:
        """A warning may say that a member gave no answer. Such a batch is not kept, so the next attempt asks again."""
        batch.results, warned = outcome
        for each in warned:
            warnings.warn(each, stacklevel=1)
        if self.journal and not any(type(each).__module__.startswith("voteens") for each in warned):
            self.journal.put(batch.key, batch.results)


def _up_to_a_fault(batches: Iterable[list[Document]], faults: list[VoteensError]) -> Iterator[list[Document]]:
    """A bad record must not cost the batches that workers have in hand."""
    try:
        yield from batches
    except VoteensError as error:
        faults.append(error)


def _place(document: Document) -> str:
    return f"{document.file}:{document.line}"


def _pickled(documents: list[Document]) -> bytes:
    """Equal documents give equal bytes, since no note is taken of which of their values are one object."""
    pickler = pickle.Pickler(file := io.BytesIO())
    pickler.fast = True
    pickler.dump(documents)
    return file.getvalue()


def _outcome(task: Callable[[list[Document]], Iterable[Any]], documents: list[Document]) -> Outcome:
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", module="voteens")
        results = pickle.dumps(list(task(documents)))
    return results, [each.message for each in caught if isinstance(each.message, Warning)]


def _outcome_of_pickled(task: Callable[[list[Document]], Iterable[Any]], pickled: bytes) -> Outcome:
    return _outcome(task, pickle.loads(pickled))
