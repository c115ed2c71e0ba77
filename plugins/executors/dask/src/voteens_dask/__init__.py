"""The Dask executor for voteens."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec

import attrs

import voteens

VOTEENS_INTERFACE = 1


@attrs.frozen
class Dask:
    """Jobs on the Dask cluster that --scheduler names."""

    address: str

    @contextmanager
    def connect(self, find_faults: Callable[[], Sequence[str]]) -> Iterator[voteens.Dispatch]:
        if find_spec("distributed") is None:
            raise voteens.VoteensError(
                "--scheduler needs Dask, which comes with the `dask` extra. From the voteens source folder: "
                "pip install '.[dask]' (or './plugins/executors/dask[dask]' if you installed the parts)."
            )
        from voteens_dask.cluster import Cluster, connect

        with connect(self.address) as client:
            yield Cluster(client, find_faults)


@voteens.hookimpl
def voteens_executors() -> dict[str, type[voteens.Executor]]:
    return {"dask": Dask}
