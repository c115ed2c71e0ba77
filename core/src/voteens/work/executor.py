"""Where jobs run: on this machine's cores, or on a cluster that an executor plugin reaches."""

import importlib
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache, partial
from itertools import takewhile
from typing import TypeVar

import attrs

from voteens.base.errors import VoteensError
from voteens.interfaces.executor import Dispatch
from voteens.plugins.registry import Registry
from voteens.work.jobs import Failure, Parcel, serialise

S = TypeVar("S")
A = TypeVar("A")
R = TypeVar("R")

DEFAULT_EXECUTOR = "dask"


@attrs.frozen
class Workers:
    """Processes that each do one job at a time, on one thread. `open_workers` gives them."""

    _dispatch: Dispatch
    remote: bool
    """Whether they may be on other machines, where no local path means anything."""

    def run(self, function: Callable[[S, A], R], shared: S, jobs: Iterable[tuple[str, A]]) -> Iterator[tuple[int, R]]:
        """Each job's index and `function(shared, argument)`, as it finishes. A job is a name and an argument.

        Jobs start in the order given. `shared` goes to a worker once, and one copy serves all of its jobs there. A job
        that fails does not stop the others: after the last result, one VoteensError names all that failed. An iterator
        is read as workers become free, and only up to the first failure.
        """
        if not jobs:
            return
        names: list[str] = []
        reasons: dict[int, str] = {}

        def taken() -> Iterator[bytes]:
            for name, argument in takewhile(lambda _: not reasons, jobs):
                names.append(name)
                yield serialise(argument)

        arguments = list(taken()) if isinstance(jobs, Sequence) else taken()
        for index, outcome in self._dispatch(Parcel(serialise((function, shared))), arguments):
            if isinstance(outcome, bytes):
                yield index, pickle.loads(outcome)
            else:
                reasons[index] = outcome.reason if isinstance(outcome, Failure) else str(outcome)
        # One line for each reason, so that a fault shared by a whole grid is told once.
        failed: dict[str, dict[str, None]] = {}
        for index, reason in sorted(reasons.items()):
            failed.setdefault(reason, {})[names[index]] = None
        if failed:
            raise VoteensError("\n".join(f"{', '.join(named)} failed: {reason}" for reason, named in failed.items()))


@contextmanager
def open_workers(
    jobs: int | None = None, scheduler: str | None = None, needs: Mapping[str, str] | None = None
) -> Iterator[Workers]:
    """At most `jobs` workers on this machine (None: one for each core), or those of the cluster at `scheduler`.

    An address such as `NAME://...` goes to the executor of that name if there is one, and any other to `dask`. `needs`
    maps the modules that the jobs use to what a message calls them. A cluster must have the same code for each.
    """
    from voteens.work.fingerprint import own_code
    from voteens.work.local import LocalDispatch

    if jobs is not None and jobs < 1:
        raise VoteensError(f"the number of jobs must be at least 1, not {jobs}. Leave it out to use every core.")
    if scheduler is None:
        with closing(LocalDispatch(jobs)) as local:
            yield Workers(local, remote=False)
        return
    registry, scheme = Registry.discover(), scheduler.partition("://")[0]
    plugin = registry.find("executor", scheme if scheme in registry.of_kind("executor") else DEFAULT_EXECUTOR)
    expected: dict[str, tuple[str, str]] = {}
    for module, label in {"voteens": "voteens itself", plugin.module: plugin.label, **(needs or {})}.items():
        for package, digest in own_code(module).items():
            expected.setdefault(package, (label, digest))
    with plugin.value(scheduler).connect(partial(_faults_in_code, expected)) as dispatch:
        yield Workers(dispatch, remote=True)


# The rest runs in a cluster's worker.


def _faults_in_code(expected: Mapping[str, tuple[str, str]]) -> list[str]:
    faults = []
    for package, (label, digest) in expected.items():
        try:
            if _digest_when_loaded(package) != digest:
                faults.append(f"has different code for {label}, in {package}")
        except Exception as error:  # Importing a stranger's code can raise anything.
            faults.append(f"lacks {label}: {type(error).__name__}: {error}")
    return faults


@cache
def _digest_when_loaded(package: str) -> str:
    """A worker goes on running the code that it first imported, whatever is later done to the files."""
    from voteens.work.fingerprint import source_digest

    importlib.invalidate_caches()
    importlib.import_module(package)
    return source_digest(package)
