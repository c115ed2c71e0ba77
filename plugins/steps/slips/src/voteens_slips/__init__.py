"""Slips in data that was made by hand or by other tools: finding them, and mending some."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import attrs

import voteens
from voteens import Corpus, Language, Mention, Notice, Source, Task

VOTEENS_INTERFACE = 1


_SERIOUS_SHARE_OF_UNEVEN = 0.05


@attrs.frozen
class Findings:
    """Misspelt, rare and shifted types, a wrong script, serial numbers and suspect offsets."""

    def of_text(self, splits: Mapping[str, Corpus], language: Language, whole: Collection[str]) -> Iterator[Notice]:
        from voteens_slips.scripts import script_notices
        from voteens_slips.serials import serial_notices

        yield from serial_notices(splits, whole)
        yield from script_notices(splits, language)

    def of_labels(
        self, splits: Mapping[str, Corpus], as_read: Mapping[str, Corpus], known: Collection[str], task: Task, all: bool
    ) -> Iterator[Notice]:
        from voteens_slips.edges import edge_notices
        from voteens_slips.types import misspelt_type_notices, rare_type_notices, shift_notices

        yield from misspelt_type_notices(as_read, known, task)
        yield from shift_notices(splits)
        yield from edge_notices(splits, 0 if all else _SERIOUS_SHARE_OF_UNEVEN)
        yield from rare_type_notices(splits) if all else ()


@attrs.frozen
class Offsets:
    """Moves entities to their stated text where a tool counted something other than code points."""

    def recounted(self, source: Source, line: int, text: str, mentions: Sequence[Mention]) -> Sequence[Mention]:
        from voteens_slips.offsets import recounted

        return recounted(source, line, text, mentions)


@attrs.frozen
class SerialNumbers:
    """Drops the running number that opens each sentence."""

    def drop(self, corpus: Corpus) -> Corpus:
        from voteens_slips.serials import drop_serial_numbers

        return drop_serial_numbers(corpus)


@voteens.hookimpl
def voteens_steps() -> dict[str, type]:
    return {"findings": Findings, "offsets": Offsets, "serial-numbers": SerialNumbers}
