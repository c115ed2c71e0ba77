"""The options of every command that reads a corpus."""

import sys
from pathlib import Path
from typing import Annotated, cast, get_args

import typer

from voteens.base.errors import VoteensError, nearest_hint
from voteens.base.files import InputFile
from voteens.corpus.alignment import Alignment
from voteens.corpus.labels import Scheme, Task
from voteens.corpus.scoring import Match
from voteens.interfaces.source import ENTITY_SCHEMES, ReadOptions

SCHEME_NAMES = "|".join(ENTITY_SCHEMES)

FormatOption = Annotated[
    str | None,
    typer.Option("--format", metavar="NAME", help="Such as conll, jsonl or spans. Default: what the file looks like."),
]
SchemeOption = Annotated[
    str | None, typer.Option("--scheme", metavar=SCHEME_NAMES, help="Hold the file's labels to this scheme.")
]
ColumnsOption = Annotated[
    str | None,
    typer.Option(
        "--columns",
        metavar="NAMES",
        help="A name for each column, as in token,pos,_,label (_ is skipped), or the names to pick from a header.",
    ),
]
LabelNamesOption = Annotated[
    str | None,
    typer.Option("--label-names", metavar="NAMES", help="What the labels 0, 1, 2... stand for, as in O,B-PER,I-PER."),
]
TextOption = Annotated[
    Path | None,
    typer.Option("--text", metavar="FILE", help="What was tagged, for an output without it: lines, or documents."),
]
EncodingOption = Annotated[str, typer.Option("--encoding", metavar="NAME", help="Such as utf-16 or cp1252.")]
StrictOption = Annotated[bool, typer.Option("--strict", help="Refuse a file that needs a repair.")]
TaskOption = Annotated[
    str, typer.Option("--task", metavar="entities|tokens", help="With tokens, each token has a label of its own.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MatchOption = Annotated[
    str,
    typer.Option(
        "--match",
        metavar="|".join(get_args(Match)),
        help="Compare outermost entities, all entities, or the tokens of the former or of the latter. Or ignore "
        "types and give half credit for an overlap; accept any overlap of the right type; or only ignore types.",
    ),
]
AlignOption = Annotated[
    str,
    typer.Option(
        "--align",
        metavar="characters|tokens|position",
        help="Match the text however it is cut; demand the same tokens; or only sentences of the same lengths.",
    ),
]


def read_options(
    format: str | None,
    scheme: str | None,
    columns: str | None,
    encoding: str,
    strict: bool,
    task: str,
    label_names: str | None = None,
) -> ReadOptions:
    return ReadOptions(
        format and format.lower(),
        entity_scheme("--scheme", scheme) if scheme else None,
        _listed(columns),
        encoding,
        strict,
        cast(Task, choice("--task", task, ("entities", "tokens"))),
        label_names=_listed(label_names),
    )


def _listed(names: str | None) -> tuple[str, ...] | None:
    return tuple(name.strip() for name in names.split(",")) if names else None


def entity_scheme(option: str, name: str) -> Scheme:
    return cast(Scheme, choice(option, name, ENTITY_SCHEMES))


def alignment(name: str) -> Alignment:
    return cast(Alignment, choice("--align", name, get_args(Alignment)))


def match(name: str) -> Match:
    return cast(Match, choice("--match", name, get_args(Match)))


def choice(option: str, name: str, valid: tuple[str, ...]) -> str:
    if name.lower() not in valid:
        raise VoteensError(f"{option} cannot be '{name}'. {nearest_hint(name, valid)}")
    return name.lower()


def path_or_input(path: Path) -> Path | InputFile:
    """`-` is standard input."""
    return InputFile("standard input", sys.stdin.buffer.read()) if str(path) == "-" else path
