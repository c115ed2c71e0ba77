"""`voteens score`."""

import json
from pathlib import Path
from typing import Annotated, Any, cast, get_args

import attrs
import typer

from voteens.base.errors import Notice
from voteens.cli import options
from voteens.cli.terminal import say, say_table, warn
from voteens.corpus import scoring
from voteens.corpus.alignment import align
from voteens.corpus.scoring import Match, Score
from voteens.formats.reading import read_corpus, read_pair
from voteens.plugins.registry import Registry


def score(
    gold: Annotated[
        Path,
        typer.Argument(metavar="GOLD", help="The right labels. Alone: a file with token, gold and predicted columns."),
    ],
    predicted: Annotated[Path | None, typer.Argument(metavar="[PREDICTED]", help="A system's labels.")] = None,
    match: Annotated[
        str,
        typer.Option(
            "--match",
            metavar="|".join(get_args(Match)),
            help="Compare outermost entities, all entities, or the tokens of the former or of the latter.",
        ),
    ] = "maximal",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    align_by: options.AlignOption = "characters",
    format: options.FormatOption = None,
    scheme: options.SchemeOption = None,
    columns: options.ColumnsOption = None,
    label_names: options.LabelNamesOption = None,
    encoding: options.EncodingOption = "utf-8",
    strict: options.StrictOption = False,
    task: options.TaskOption = "entities",
) -> None:
    """Give precision, recall and F1 in percent, overall and for each type."""
    reading = options.read_options(format, scheme, columns, encoding, strict, task, label_names)
    compared, mode = cast(Match, options.choice("--match", match, get_args(Match))), options.alignment(align_by)
    registry = Registry.discover()
    if predicted is None:
        right, guessed = read_pair(options.path_or_input(gold), reading, registry)
    else:
        right = read_corpus(options.path_or_input(gold), attrs.evolve(reading, side="gold"), registry)
        guessed = read_corpus(options.path_or_input(predicted), attrs.evolve(reading, side="predicted"), registry)
    warn(dict.fromkeys([*right.notices, *guessed.notices]))
    result = scoring.score(right.entities, align(right, guessed, mode).entities, compared)
    if not result.gold:
        warn([Notice("the gold labels mark no entity, so every score is 0.", right.files[0])])
    elif result.predicted and not any(each.gold and each.predicted for each in result.types.values()):
        warn([Notice("no predicted type is a type of the gold labels. Are they named otherwise?", guessed.files[0])])
    if as_json:
        say(json.dumps({**_figures(result), "types": {name: _figures(each) for name, each in result.types.items()}}))
        return
    rows = [[name, *_figures(each).values()] for name, each in (*result.types.items(), ("overall", result))]
    say_table(["type", "precision", "recall", "F1", "correct", "predicted", "gold"], rows)
    if reading.task == "tokens":
        say(f"\nAccuracy: {result.recall:.2f}")


def _figures(result: Score) -> dict[str, Any]:
    return {name: getattr(result, name) for name in ("precision", "recall", "f1", "correct", "predicted", "gold")}
