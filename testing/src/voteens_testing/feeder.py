"""Checks of a feeder. They use no workers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from voteens.base.errors import VoteensError
from voteens.corpus.documents import Document
from voteens.interfaces.feeder import Feeder
from voteens_testing.common import describes_itself
from voteens_testing.explaining import explained

_BATCHES = [[Document("a"), Document("b")], [Document("c")], [Document("a"), Document("b")]]


def _fed(feeder: Feeder, change: Any, output: Path | None, batches: Iterable[list[Document]]) -> list[str]:
    def task(batch: list[Document]) -> list[str]:
        return [change(each.text) for each in batch]

    kind: Any = type(feeder)
    with kind(output, None, None).open(task, change.__name__, {}, lambda _: None) as feed:
        return list(feed(batches))


def gives_every_result_in_order(feeder: Feeder) -> None:
    found = _fed(feeder, str.upper, None, _BATCHES)
    assert found == list("ABCAB"), f"the texts a, b, c, a and b in capitals gave {found}"


def never_resumes_onto_other_work(feeder: Feeder) -> None:
    def interrupted() -> Iterator[list[Document]]:
        yield from _BATCHES
        raise VoteensError("a record is bad")

    with TemporaryDirectory() as folder:
        with suppress(VoteensError):
            _fed(feeder, str.upper, Path(folder, "out"), interrupted())
        found = _fed(feeder, str.lower, Path(folder, "out"), _BATCHES)
    assert found == list("abcab"), f"after a job with another fingerprint was interrupted, this one gave {found}"


FEEDER_CHECKS = explained(
    describes_itself, gives_every_result_in_order, never_resumes_onto_other_work, interfaces=(Feeder,)
)
