"""The options of every command that reads. A parameter of the type `ReadOptions` stands for all of them."""

import inspect
from collections.abc import Callable, Collection, Sequence
from functools import wraps
from typing import Annotated, Any, get_args

import attrs
import typer

from voteens.base.errors import VoteensError, nearest_hint
from voteens.corpus.labels import Task
from voteens.interfaces.source import ENTITY_SCHEMES, OffsetUnit, ReadOptions

# By field of `ReadOptions`: what its value is called, or its choices; and its help.
_OPTIONS: dict[str, tuple[str | tuple[str, ...], str]] = {
    "format": ("NAME", "Such as conll, jsonl or spans. Default: what the file looks like."),
    "scheme": (ENTITY_SCHEMES, "Hold the file's labels to this scheme."),
    "columns": ("NAMES", "A name for each column, as in token,pos,_,label, or the names to pick from a header."),
    "label_names": ("NAMES", "What the labels 0, 1, 2... stand for, as in O,B-PER,I-PER."),
    "text_column": ("NAME", "In a table or JSON with a text to a row, the column of the text."),
    "id_column": ("NAME", "The column that holds each row's id."),
    "offset_unit": (get_args(OffsetUnit), "What a doccano file's offsets count, where it does not show it."),
    "encoding": ("NAME", "The files' encoding, such as cp1252."),
    "strict": ("", "Refuse a file that needs a repair."),
    "task": (get_args(Task), "With tokens, each token has a label of its own."),
}
_ONLY_FOR_LABELS = ("scheme", "label_names", "offset_unit", "strict", "task")
_FROM_HELP = "text, lines, tokens (a sentence to a line), or a format. Default: what the input looks like."


def with_reading_options(command: Callable[..., None], without: Collection[str] = ()) -> Callable[..., None]:
    """The command with options in place of its `ReadOptions`. Their defaults are those of that parameter's default.

    Where that needs no labels, the options about labels are left out, and the format is typed as `--from`.
    """
    parameters = list(inspect.signature(command).parameters.values())
    if (reading := next((each for each in parameters if each.annotation is ReadOptions), None)) is None:
        return command
    usual = reading.default if isinstance(reading.default, ReadOptions) else ReadOptions()
    names = [name for name in _OPTIONS if name not in without and (usual.needs_labels or name not in _ONLY_FOR_LABELS)]

    @wraps(command)
    def call(**typed: Any) -> None:
        given = {name: _value(name, typed.pop(name)) for name in names}
        command(**typed, **{reading.name: attrs.evolve(usual, **given)})

    parameters = [*(each for each in parameters if each is not reading), *(_parameter(name, usual) for name in names)]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call


def choice(option: str, typed: str, valid: Sequence[str]) -> Any:
    if typed.lower() not in valid:
        raise VoteensError(f"{option} cannot be '{typed}'. {nearest_hint(typed, valid)}")
    return typed.lower()


def _parameter(name: str, usual: ReadOptions) -> inspect.Parameter:
    (value, help), flag = _OPTIONS[name], f"--{name.replace('_', '-')}"
    if name == "format" and not usual.needs_labels:
        flag, help = "--from", _FROM_HELP
    option = typer.Option(flag, metavar=(value if isinstance(value, str) else "|".join(value)) or None, help=help)
    annotation = Annotated[str | None, option] if value else Annotated[bool, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(usual, name), annotation=annotation)


def _value(name: str, typed: Any) -> Any:
    value = _OPTIONS[name][0]
    if typed and isinstance(value, tuple):
        return choice(f"--{name.replace('_', '-')}", typed, value)
    if value == "NAMES":
        return tuple(each.strip() for each in typed.split(",")) if typed else None
    return typed and typed.lower() if name == "format" else typed
