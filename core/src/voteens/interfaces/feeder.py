"""A feeder takes `tag`, and commands like it, through a long job. With none, batches are simply tagged in turn."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol

from voteens.corpus.documents import Document


class Feeder(Protocol):
    """An attrs class whose fields are the command's `output`, `jobs` and `scheduler`, each of which may be None."""

    def open(
        self, task: Callable[..., Any], fingerprint: str, needs: Mapping[str, str], tell: Callable[[str], None]
    ) -> AbstractContextManager[Callable[[Iterable[list[Document]]], Iterator[Any]]]:
        """A function from batches to all that `task(batch)` gives for them, in order. The block writes the output.

        `task` can be pickled, `fingerprint` changes whenever its results may, and `needs` is for `open_workers`.
        """
