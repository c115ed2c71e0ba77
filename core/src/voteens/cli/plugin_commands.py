"""Plugins' commands. They are looked for only when a name is not core's, or all are listed."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs
import typer
from typer.core import TyperGroup

from voteens.base.backups import note_input
from voteens.base.errors import VoteensError
from voteens.base.files import InputFile
from voteens.base.permissions import LIMITS
from voteens.base.streams import Stream
from voteens.cli.destination import Destination
from voteens.cli.progress import progress_bars, show_notice
from voteens.cli.streams import write_stream
from voteens.cli.tag import tagging
from voteens.cli.terminal import say, say_table, tell, warn
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.labels import Task
from voteens.formats.reading import Reader
from voteens.interfaces.command import Command, Through
from voteens.interfaces.source import ReadOptions, extension_of
from voteens.plugins.bundled import BUNDLED
from voteens.plugins.commands import application
from voteens.plugins.registry import Registry


class Commands(TyperGroup):
    @cached_property
    def _registry(self) -> Registry:
        return Registry.discover()

    def list_commands(self, ctx: Any) -> list[str]:
        return list(dict.fromkeys([*self.commands, *self._registry.of_kind("command")]))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in self.commands:
            return self.commands[cmd_name]
        if not (plugin := self._registry.of_kind("command").get(cmd_name)):
            return None
        try:
            return typer.main.get_command(application(cmd_name, plugin.value, _perform))
        except Exception as error:  # A field of any type may be a stranger's.
            tell(f"warning: the command '{cmd_name}' of {plugin.distribution} is not usable: {error}")
            return None

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) not in self.commands and name not in self._registry.of_kind("command"):
            if name in BUNDLED.get("command", {}):
                raise VoteensError(self._registry.why_missing("command", name))
            warn(self._registry.notices())
        return super().resolve_command(ctx, args)


def _perform(command: Any) -> None:
    # A plugin may open its files by itself, so every path that it is given counts as read.
    for name, value in attrs.asdict(command, recurse=False).items():
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, Path) and name != "output":
                note_input(each)
    runnable: Command = command
    with ExitStack() as bars, ExitStack() as afterwards:
        if (None, None) in LIMITS:  # An input is private, and a plugin may write its files by itself too.
            afterwards.callback(os.umask, os.umask(0o077))
        runnable.run(_Terminal(bars))


@attrs.define
class _Terminal:
    _bars: ExitStack
    _show: Callable[[str, int, int], None] | None = None
    tagging = staticmethod(tagging)
    tell = staticmethod(tell)
    warn = staticmethod(show_notice)

    def say(self, text: str = "") -> None:
        self._end_bars()
        say(text)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str | int | float]]) -> None:
        self._end_bars()
        say_table(header, rows)

    def progress(self, stage: str, done: int, total: int) -> None:
        self._show = self._show or self._bars.enter_context(progress_bars())
        self._show(stage, done, total)

    def lines(self, path: Path, encoding: str = "utf-8") -> Iterator[str]:
        return Stream.of_path(path).lines(encoding)

    @contextmanager
    def reading(self, files: Sequence[Path], reading: ReadOptions) -> Iterator[Any]:
        reader = Reader(reading, Registry.discover())
        yield reader.files(files)
        warn(reader.notices())

    def write(self, pieces: Iterable[str | bytes], output: Path | None = None) -> None:
        if output is None:
            self._end_bars()
        write_stream(pieces, output)

    def write_corpus(
        self, corpus: Corpus | Iterable[Document], output: Path | None, format: str, *, task: Task = "entities"
    ) -> None:
        if output is None:
            self._end_bars()
        Destination.open(format, output, Registry.discover(), task=task).write(corpus)

    def write_table(
        self, files: Sequence[Path | InputFile], reading: ReadOptions, column: str, cells: Through, output: Path | None
    ) -> None:
        reader = Reader(attrs.evolve(reading, needs_labels=False), Registry.discover())
        write_stream(reader.with_column(files, column, cells, extension_of(output)), output)
        warn(reader.notices())

    def _end_bars(self) -> None:
        """Bars that are still being drawn would overwrite results."""
        self._bars.close()
        self._show = None
