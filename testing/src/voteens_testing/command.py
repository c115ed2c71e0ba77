"""Checks of a command. It is not run, since only its author has input for it."""

from typing import Any

import attrs
from typer.testing import CliRunner

from voteens.interfaces.command import Command
from voteens.plugins.commands import application
from voteens_testing.common import describes_itself


def prints_its_help(command: Command) -> None:
    result = CliRunner().invoke(application("name", type(command), print), ["--help"], catch_exceptions=False)
    assert result.exit_code == 0, result.output


def explains_every_field(command: Any) -> None:
    bare = [field.name for field in attrs.fields(type(command)) if field.init and not field.metadata.get("help")]
    assert not bare, f'these fields need metadata={{"help": ...}}: {bare}'


COMMAND_CHECKS = (describes_itself, prints_its_help, explains_every_field)
