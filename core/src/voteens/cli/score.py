"""`voteens score`."""

from pathlib import Path
from typing import Annotated

import typer

from voteens.base.errors import VoteensError
from voteens.cli import options
from voteens.cli.scores import say_score, say_standings
from voteens.cli.terminal import warn
from voteens.corpus.type_map import parse_type_maps
from voteens.formats.outputs import name_outputs, read_gold, read_outputs, read_pair, read_text
from voteens.interfaces.source import DEFAULT_OPTIONS, ReadOptions
from voteens.plugins.registry import Registry
from voteens.running.comparing import AlignedOutputs


def score(
    gold: Annotated[
        Path,
        typer.Argument(metavar="GOLD", help="The right labels. Alone: a file with token, gold and predicted columns."),
    ],
    outputs: Annotated[
        list[str] | None, typer.Argument(metavar="[[NAME=]OUTPUT]...", help="Each system's labels.")
    ] = None,
    match: options.MatchOption = "maximal",
    as_json: options.JsonOption = False,
    renames: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="[NAME:]FROM=TO", help="Rename a type of the outputs, or of one. O drops it."),
    ] = None,
    text: options.TextOption = None,
    align_by: options.AlignOption = "characters",
    reading: ReadOptions = DEFAULT_OPTIONS,
) -> None:
    """Give precision, recall and F1 in percent, overall and for each type. Several outputs are compared."""
    compared, mode = options.match(match), options.alignment(align_by)
    registry = Registry.discover()
    files = name_outputs(outputs or [gold])
    type_maps = parse_type_maps(renames or (), files)
    if outputs:
        right = read_gold(gold, reading, registry)
        found = read_outputs(files, read_text(text, reading, registry)[1], registry, right)
    else:
        right, guessed = read_pair(gold, reading, registry)
        found = dict.fromkeys(files, guessed)
    aligned_outputs = AlignedOutputs.of(right, found, mode, type_maps, reading.task)
    warn(aligned_outputs.notices)
    if len(found) > 1:
        say_standings(aligned_outputs.standings(compared), as_json)
    else:
        [(name, abstained)] = aligned_outputs.abstained.items()
        say_score(aligned_outputs.score(name, compared), reading.task, as_json, abstained=abstained)
    if failed := [name for name, output in found.items() if output.is_incomplete]:
        raise VoteensError(
            f"{', '.join(failed)}: tagging failed for some texts, which count as missed. Tag them again."
        )
