"""Outputs laid over a text by their characters, however each is cut into tokens."""

from collections.abc import Sequence

import attrs

import voteens
from voteens import Corpus, LineSplitter, Notice, Spans, Task

VOTEENS_INTERFACE = 1


@attrs.frozen
class ByCharacters:
    """Matches an output to a text that is cut, spelt or ordered differently."""

    def align(self, gold: Corpus, predicted: Corpus, task: Task) -> tuple[Spans, voteens.Bools, Sequence[Notice]]:
        from voteens_alignment.aligning import by_characters

        return by_characters(gold, predicted, task)

    def complete(self, text: Corpus, outputs: Sequence[Corpus], split: LineSplitter | None) -> Corpus:
        from voteens_alignment.common_text import complete

        return complete(text, outputs, split)


@voteens.hookimpl
def voteens_steps() -> dict[str, type]:
    return {"alignment": ByCharacters}
