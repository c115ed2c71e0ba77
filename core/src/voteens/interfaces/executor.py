"""An executor carries jobs to workers on other machines, and knows nothing of what the jobs are."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol


class Dispatch(Protocol):
    def __call__(self, task: Callable[[bytes], Any], arguments: Iterable[bytes]) -> Iterator[tuple[int, Any]]:
        """Each argument's index and `task(argument)`, as it finishes. `task` can be pickled, and does not raise.

        Jobs start in the order given, and a process does one at a time. One copy of `task` serves all of a worker's
        jobs. A job that could not be done, as when its worker died, gives a `VoteensError` that says why.
        `arguments` may be an iterator with no end, so take each only when a worker is about to need it.
        """


class Executor(Protocol):
    """An attrs class whose first field is the address that the user gave with `--scheduler`."""

    def connect(self, find_faults: Callable[[], Sequence[str]]) -> AbstractContextManager[Dispatch]:
        """Raises VoteensError if the address cannot be reached.

        Each worker is to call `find_faults` before its first job. If that gives any, such as "lacks the classifier
        'crf'", the work ends with a VoteensError that names the worker and quotes them.
        """
