"""What travels to a worker and back."""

import os
import pickle
import traceback
from functools import cached_property
from typing import Any

import attrs

from voteens.base.errors import VoteensError

# Sums depend on how they are split among threads, so one thread makes results the same on any number of cores.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@attrs.frozen
class Failure:
    reason: str
    is_worth_retrying: bool = False


@attrs.frozen
class Parcel:
    """A function and what its jobs share. It is unpickled inside the first job, where a fault can be reported."""

    pickled: bytes = attrs.field(repr=False)

    @cached_property
    def _contents(self) -> Any:
        return pickle.loads(self.pickled)

    def __call__(self, argument: bytes) -> bytes | Failure:
        os.environ.update(ONE_THREAD)  # For the libraries that the job has yet to load.
        try:
            function, shared = self._contents
            return serialise(function(shared, pickle.loads(argument)))
        except VoteensError as error:
            return Failure(str(error))
        except MemoryError:
            return Failure("it ran out of memory", is_worth_retrying=True)
        except BaseException as error:  # A plugin can raise anything, SystemExit included.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            return Failure(f"{type(error).__name__}: {error} (raised at {frame.filename}:{frame.lineno})")


def serialise(value: Any) -> bytes:
    """A pickle that may hold lambdas, and classes that were defined in a script or a notebook."""
    import cloudpickle

    return bytes(cloudpickle.dumps(value))
