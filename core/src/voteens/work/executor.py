"""Choosing where jobs run: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec

from voteens.base.errors import VoteensError
from voteens.plugins.registry import Plugin
from voteens.work.jobs import Executor, Job
from voteens.work.local import LocalExecutor

__all__ = ["Executor", "Job", "open_executor"]


@contextmanager
def open_executor(jobs: int | None, scheduler: str | None, plugins: Sequence[Plugin]) -> Iterator[Executor]:
    """At most `jobs` local workers (None: one for each core), or the cluster's, which must all have `plugins`."""
    if jobs is not None and jobs < 1:
        raise VoteensError(f"the number of jobs must be at least 1, not {jobs}. Leave it out to use every core.")
    if scheduler is None:
        with closing(LocalExecutor(jobs)) as executor:
            yield executor
        return
    if find_spec("distributed") is None:
        raise VoteensError(
            "--scheduler needs Dask, which comes with the `dask` extra. From the voteens source folder: "
            "pip install '.[dask]' (or './core[dask]' if you installed the parts)."
        )
    from voteens.work.cluster import ClusterExecutor, connect

    with connect(scheduler) as client:
        yield ClusterExecutor(client, plugins)
