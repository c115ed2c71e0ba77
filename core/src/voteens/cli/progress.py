"""Progress and warnings on standard error: bars in a terminal, and a few plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from voteens.base.errors import Notice
from voteens.cli.terminal import tell

_LOG_STEPS = 5


def show_notice(notice: Notice | str) -> None:
    tell(f"warning: {notice}")


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    if not sys.stderr.isatty():
        yield _logger()
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True, markup=False), redirect_stdout=False) as bars:
        tasks: dict[str, TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total)
            bars.update(tasks[stage], completed=done)

        yield show


def _logger() -> Callable[[str, int, int], None]:
    started, shown = time.monotonic(), set()

    def show(stage: str, done: int, total: int) -> None:
        if total and (step := (stage, done * _LOG_STEPS // total)) not in shown:
            shown.add(step)
            tell(f"{timedelta(seconds=round(time.monotonic() - started))} {stage}: {done}/{total}")

    return show
