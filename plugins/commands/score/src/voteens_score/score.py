"""`voteens score`."""

from pathlib import Path

import attrs

import voteens
from voteens import Alignment, Console, Match, ReadOptions, VoteensError
from voteens_score.printing import say_score, say_standings


@attrs.frozen
class Score:
    """Give precision, recall and F1 in percent, overall and for each type. Several outputs are compared."""

    gold: Path = attrs.field(
        metadata={"metavar": "GOLD", "help": "The right labels. Alone: a file with token, gold and predicted columns."}
    )
    outputs: list[str] | None = attrs.field(
        default=None, metadata={"metavar": "[[NAME=]OUTPUT]...", "help": "Each system's labels."}
    )
    match: Match = attrs.field(
        default="maximal",
        kw_only=True,
        metadata={
            "help": "maximal compares outermost entities, and nested all of them; lexical and lexical-inner "
            "compare their tokens. partial ignores types and gives half credit for an overlap; type "
            "accepts any overlap of the right type; boundaries ignores types; covered asks that every "
            "letter be inside some entity."
        },
    )
    json_: bool = attrs.field(default=False, kw_only=True, metadata={"help": "Print JSON."})
    map_: list[str] | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"metavar": "[NAME:]FROM=TO", "help": "Rename a type of the outputs, or of one. O drops it."},
    )
    text: Path | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"metavar": "FILE", "help": "What was tagged, for an output without it: lines, or documents."},
    )
    align: Alignment = attrs.field(
        default="characters",
        kw_only=True,
        metadata={
            "help": "characters accepts any tokens; tokens demands the same ones; position only equal sentence lengths."
        },
    )
    reading: ReadOptions = attrs.field(default=ReadOptions(), kw_only=True)

    def run(self, console: Console) -> None:
        outputs = voteens.align(
            self.gold, self.outputs or None, align=self.align, map=self.map_ or (), text=self.text, options=self.reading
        )
        for notice in outputs.notices:
            console.warn(notice)
        if len(outputs.abstained) > 1:
            say_standings(console, outputs.standings(self.match), self.json_)
        else:
            [(name, abstained)] = outputs.abstained.items()
            say_score(console, outputs.score(name, self.match), self.reading.task, self.json_, abstained=abstained)
        if failed := ", ".join(outputs.incomplete):
            raise VoteensError(f"{failed}: tagging failed for some texts, which count as missed. Tag them again.")
