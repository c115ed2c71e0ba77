"""The `voteens` command. Each subcommand has a module, and imports what is slow to load only when it runs."""

import glob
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
from voteens.base.permissions import LIMITS
from voteens.base.startup import finish_startup
from voteens.cli.cache import cache
from voteens.cli.check import check
from voteens.cli.combine import combine
from voteens.cli.convert import convert
from voteens.cli.evaluate import evaluate
from voteens.cli.init import InitCommand, init
from voteens.cli.plugin_commands import Commands
from voteens.cli.plugins import plugins
from voteens.cli.progress import show_notice
from voteens.cli.run import run
from voteens.cli.score import score
from voteens.cli.tag import tag
from voteens.cli.terminal import discard, tell
from voteens.cli.vote import vote
from voteens.plugins.reading_options import with_reading_options
from voteens.plugins.target_options import with_target_options

USER_MISTAKE = 2

app = typer.Typer(
    cls=Commands,
    help="Train many sequence taggers, learn how far to trust each on each class, and vote.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command(cls=InitCommand)(init)
app.command()(run)
app.command()(with_target_options(with_reading_options(tag)))
app.command()(with_target_options(with_reading_options(evaluate, without=["task"])))
app.command()(with_reading_options(combine))
app.command()(with_target_options(with_reading_options(vote, without=["task"])))
app.command()(with_reading_options(check))
app.command()(plugins)
app.command()(with_reading_options(score))
app.command()(with_reading_options(convert))
app.command()(cache)


@app.callback()
def _around_every_command(context: typer.Context) -> None:
    LIMITS.clear()
    context.with_resource(keeping_inputs(show_notice))
    note_input(0)  # Standard input may be redirected from the output file.


def _show_warning(usual: Callable[..., None], message: object, category: type, *place: object) -> None:
    if issubclass(category, VoteensWarning):
        tell(f"warning: {message}")
    else:
        usual(message, category, *place)


def _windows_arguments(typed: list[str]) -> list[str]:
    """No shell has expanded the globs. One stands for one corpus, except in a list of taggers' outputs."""
    if typed[:1] not in (["combine"], ["vote"]):
        return typed
    expanded = []
    for before, argument in zip(["", *typed], typed, strict=False):
        is_output = "*" in argument or "?" in argument
        matches = glob.glob(argument, recursive=True) if is_output and before not in ("--gold", "--text") else []  # noqa: PTH207
        expanded += sorted(matches) or [argument]
    return expanded


def _stand_in_for_closed_streams() -> None:
    """Input and output are opened the wrong way round, so that using them fails as using a closed one does."""
    for name, mode, flags in (("stdin", "r", os.O_WRONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY)):
        if getattr(sys, name) is None:
            os.set_inheritable(descriptor := os.open(os.devnull, flags), True)
            setattr(sys, name, os.fdopen(descriptor, mode, encoding="utf-8"))


def main() -> None:
    _stand_in_for_closed_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = partial(_show_warning, warnings.showwarning)
    # Unwinding stops the workers and removes half-written files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        try:
            finish_startup()
            app(_windows_arguments(sys.argv[1:]) if sys.platform == "win32" else None)
        finally:
            sys.stdout.flush()
    except VoteensError as error:
        tell(f"error: {error}")
        sys.exit(USER_MISTAKE)
    except BrokenPipeError:
        # The reader has all that it wants. Python would flush the dead pipe again on the way out.
        discard(sys.stdout)
    except OSError as error:
        tell(f"error: {error.filename or 'cannot use standard input or output'}: {error.strerror or error}.")
        discard(sys.stdout)
        sys.exit(USER_MISTAKE)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
