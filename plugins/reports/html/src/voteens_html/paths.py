"""A report is sent to others, who need not learn the names of the folders that the data lay in."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from markupsafe import escape

from voteens import Run


def without_folders(page: str, run: Run) -> str:
    """The page with `…` for the folder of each absolute path that the run knows."""
    results = run.results
    root = results.experiment.get("data", {}).get("root", "")
    files = {file for corpus in (*run.gold.values(), *run.splits.values()) for file in corpus.files}
    settings = [results.experiment, [each.settings for each in results.systems.values()]]
    named = {*files, *(notice.place for notice in results.notices), *_strings(settings)} - {root}
    paths = [PurePath(root), *{PurePath(each).parent for each in named if each}]
    folders = {str(path) for path in paths if path.is_absolute() and path.name}
    folders |= {PurePath(each).as_posix() for each in folders}
    # Settings are shown as JSON.
    spelt = {str(escape(form)) for each in folders for form in (each, json.dumps(each, ensure_ascii=False)[1:-1])}
    longest_first = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True)))
    return re.sub(rf"(?<![\w./<-])(?:{longest_first})(?![\w.-])", "…", page) if spelt else page


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(each)
