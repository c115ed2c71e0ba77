"""The options that choose an operating point. A parameter of the type `Target` stands for all of them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args

import typer

from voteens.corpus.scoring import Match
from voteens.interfaces.target import Target
from voteens.plugins.reading_options import choice

_RECALL_HELP = "Keep enough candidates for this recall, in percent, overall or for a type. It may be repeated."
_OPTIONS = {
    "recall": Annotated[list[str] | None, typer.Option(metavar="[TYPE=]R", help=_RECALL_HELP)],
    "precision": Annotated[
        list[str] | None, typer.Option(metavar="[TYPE=]P", help="As --recall, but keep few enough for this precision.")
    ],
    "match": Annotated[
        str | None,
        typer.Option(
            metavar="|".join(get_args(Match)),
            help="How entities are compared, as in `score`. With --recall or --precision the default is covered.",
        ),
    ],
}


def with_target_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command with options in place of its `Target`, which is then given those that were typed."""
    parameters = list(inspect.signature(command).parameters.values())
    if (target := next((each for each in parameters if each.annotation is Target), None)) is None:
        return command

    @wraps(command)
    def call(**typed: Any) -> None:
        given = {name: value for name in _OPTIONS if (value := typed.pop(name))}
        match = {"match": choice("--match", given["match"], get_args(Match))} if "match" in given else {}
        command(**typed, **{target.name: given | match})

    added = (inspect.Parameter(name, target.KEYWORD_ONLY, default=None, annotation=_OPTIONS[name]) for name in _OPTIONS)
    parameters = [*(each for each in parameters if each is not target), *added]
    call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call
