"""What travels to a worker and back, and how jobs that failed are reported."""

import pickle
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, Self, TypeVar

import attrs

from voteens.base.errors import VoteensError

S = TypeVar("S")
A = TypeVar("A")
R = TypeVar("R")

# Sums depend on how they are split among threads, so one thread makes results the same on any number of cores.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@attrs.frozen
class Job:
    name: str
    """What to call it if it fails."""
    argument: Any


class Executor(Protocol):
    @property
    def remote(self) -> bool:
        """Whether the workers may be on other machines, where no local path means anything."""

    def run(self, function: Callable[[S, A], R], shared: S, jobs: Sequence[Job]) -> Iterator[tuple[int, R]]:
        """Each job's index and `function(shared, job.argument)`, as it finishes. Jobs start in the order given.

        `shared` goes to a worker once, and one copy serves all of its jobs there. A job that fails does not stop the
        others: after the last result, one VoteensError names all that failed.
        """


@attrs.frozen
class Failure:
    reason: str
    short_of_memory: bool = False


@attrs.frozen
class Parcel:
    """A function and what its jobs share. It is unpickled inside the first job, where a fault can be reported."""

    pickled: bytes = attrs.field(repr=False)

    @classmethod
    def of(cls, function: Callable[[S, Any], Any], shared: S) -> Self:
        return cls(serialise((function, shared)))

    @cached_property
    def _contents(self) -> Any:
        return pickle.loads(self.pickled)

    def perform(self, argument: bytes) -> bytes | Failure:
        try:
            function, shared = self._contents
            return serialise(function(shared, pickle.loads(argument)))
        except VoteensError as error:
            return Failure(str(error))
        except MemoryError:
            return Failure("it ran out of memory", short_of_memory=True)
        except BaseException as error:  # A plugin can raise anything, SystemExit included.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            return Failure(f"{type(error).__name__}: {error} (raised at {frame.filename}:{frame.lineno})")


def serialise(value: Any) -> bytes:
    """A pickle that may hold lambdas, and classes that were defined in a script or a notebook."""
    import cloudpickle

    return bytes(cloudpickle.dumps(value))


def raise_failures(jobs: Sequence[Job], failures: Mapping[int, Failure]) -> None:
    """One line for each reason, so that a fault shared by a whole grid is told once."""
    names: dict[str, dict[str, None]] = {}
    for index, failure in sorted(failures.items()):
        names.setdefault(failure.reason, {})[jobs[index].name] = None
    if names:
        raise VoteensError("\n".join(f"{', '.join(named)} failed: {reason}" for reason, named in names.items()))
