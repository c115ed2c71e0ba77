"""The `voteens` command. Each subcommand has a module, and imports what is slow to load only when it runs."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Callable
from functools import partial

import typer

from voteens.base.backups import keeping_inputs, note_input
from voteens.base.errors import VoteensError, VoteensWarning
from voteens.cli.cache import cache
from voteens.cli.check import check
from voteens.cli.combine import combine
from voteens.cli.convert import convert
from voteens.cli.init import InitCommand, init
from voteens.cli.plugins import plugins
from voteens.cli.progress import show_notice
from voteens.cli.run import run
from voteens.cli.score import score
from voteens.cli.tag import tag
from voteens.cli.terminal import tell
from voteens.cli.vote import vote

USER_MISTAKE = 2

app = typer.Typer(
    help="Train many sequence taggers, learn how far to trust each on each class, and vote.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command(cls=InitCommand)(init)
app.command()(run)
app.command()(tag)
app.command()(combine)
app.command()(vote)
app.command()(check)
app.command()(plugins)
app.command()(score)
app.command()(convert)
app.command()(cache)


@app.callback()
def _around_every_command(context: typer.Context) -> None:
    context.with_resource(keeping_inputs(show_notice))
    note_input(0)  # Standard input may be redirected from the output file.


def _show_warning(usual: Callable[..., None], message: object, category: type, *place: object) -> None:
    if issubclass(category, VoteensWarning):
        tell(f"warning: {message}")
    else:
        usual(message, category, *place)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = partial(_show_warning, warnings.showwarning)
    # Unwinding stops the workers and removes half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        try:
            app()
        finally:
            sys.stdout.flush()
    except VoteensError as error:
        tell(f"error: {error}")
        sys.exit(USER_MISTAKE)
    except BrokenPipeError:
        # The reader has all that it wants. Python would flush the dead pipe again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
