"""A plugin's command as a typer application: its fields become arguments and options."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import attrs
import typer

from voteens.base.errors import VoteensError, nearest_hint
from voteens.interfaces.command import Command
from voteens.interfaces.source import ReadOptions
from voteens.interfaces.target import Target
from voteens.plugins.reading_options import with_reading_options
from voteens.plugins.target_options import with_target_options


def application(name: str, kind: Any, perform: Callable[[Command], None]) -> typer.Typer:
    hints, fields = get_type_hints(kind), [field for field in attrs.fields(kind) if field.init]

    def call(**typed: Any) -> None:
        values = {
            field.alias: _value(field, hints[field.name], typed[field.alias])
            for field in fields
            if typed[field.alias] is not None
        }
        try:
            command = kind(**values)
        except ValueError as error:  # From a validator.
            raise VoteensError(str(error.args[0] if error.args else error)) from None
        perform(command)

    parameters = [_parameter(field, hints[field.name]) for field in fields]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, help=inspect.getdoc(kind))(with_target_options(with_reading_options(call)))
    return app


def _flag(field: Any) -> str:
    return f"--{field.alias.strip('_').replace('_', '-')}" if field.kw_only else str(field.alias.strip("_").upper())


def _choices(hint: Any) -> list[str]:
    return [word for each in (hint, *get_args(hint)) if get_origin(each) is Literal for word in get_args(each)]


def _parameter(field: Any, hint: Any) -> inspect.Parameter:
    if hint is ReadOptions or hint is Target:
        return inspect.Parameter(field.alias, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=hint)
    choices = _choices(hint)
    metavar = field.metadata.get("metavar") or "|".join(choices) or (None if field.kw_only else _flag(field))
    about: dict[str, Any] = {"help": field.metadata.get("help"), "metavar": metavar}
    flags = [_flag(field), "-o"] if field.alias == "output" else [_flag(field)]
    described = typer.Option(*flags, **about) if field.kw_only else typer.Argument(**about)
    default = inspect.Parameter.empty if field.default is attrs.NOTHING else field.default
    return inspect.Parameter(
        field.alias,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if hasattr(default, "factory") else default,
        annotation=Annotated[(list[str] if get_origin(hint) is list else str) if choices else hint, described],
    )


def _value(field: Any, hint: Any, typed: Any) -> Any:
    if choices := _choices(hint):
        for word in typed if isinstance(typed, list) else [typed]:
            if word not in choices:
                raise VoteensError(f"{_flag(field)} cannot be '{word}'. {nearest_hint(word, choices)}")
    return typed
