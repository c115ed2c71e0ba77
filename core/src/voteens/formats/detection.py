"""Which format a file is in. Each format recognises its own content."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import attrs

from voteens.base.errors import VoteensError
from voteens.formats.column_names import TEXT_KEYS, TOKEN_NAMES, plain_name
from voteens.formats.entity_keys import with_wanted_keys
from voteens.interfaces.format import Binary, FileChooser, Format, Recognisable, TableWriter, Wrapper
from voteens.interfaces.source import ReadOptions, Source
from voteens.plugins.bundled import BUNDLED
from voteens.plugins.registry import Registry

_MOST_NAMED = 3
_NO_SIGN = 0.1
"""A format must be surer than this to beat columns or, where no labels are needed, raw text."""
_UNREADABLE = {
    "XML": re.compile(r"<(\?xml|!DOCTYPE|[\w:.-]+(\s[^<>]*)?>\s*<)"),
    "YAML": re.compile(r"---\n[\w-]|(- )?[\w-]+:( .*)?\n+ *(- )?[\w-]+:\s|[\w-]+:\n+ *- "),
    "Python source": re.compile(r"(import|from) [\w.]+( import |\n)|\w+ *= *[\[({]|[\[\s]*(\(\s*['\"]|\{\s*')"),
}
_OPENS_JSON = re.compile(r'[\[{]\s*[\[{"]')
_COMMENTS = re.compile(r"(\s*#.*\n)*\s*")
_ENDS_IN_A_LABEL = re.compile(r".*\s(O|[BIESLU]-\S+)\s*(\n|$)")


@attrs.frozen
class Formats:
    """The installed formats."""

    registry: Registry

    @cached_property
    def _installed(self) -> dict[str, Any]:
        return {name: plugin.value() for name, plugin in self.registry.of_kind("format").items()}

    @cached_property
    def _recognisable(self) -> dict[str, Recognisable]:
        return {name: each for name, each in self._installed.items() if isinstance(each, Recognisable)}

    @cached_property
    def _binary(self) -> list[str]:
        return [name for name, each in self._installed.items() if isinstance(each, Binary) and each.is_binary]

    @cached_property
    def _of_tokens(self) -> list[str]:
        return [name for name, each in self._installed.items() if isinstance(each, Format)]

    def named(self, name: str, source: Source) -> Any:
        if name not in self._installed:
            raise VoteensError(f"{source.name}: {self.registry.why_missing('format', name)}")
        if source.paired and name not in ("conll", "csv", "jsonl"):
            raise source.error(1, "this file has one set of labels, so it cannot be scored alone. Give the other too.")
        return self._installed[name]

    def choose_files(self, paths: Sequence[Path], options: ReadOptions) -> Sequence[Path]:
        for name, format in self._installed.items():
            if options.format in (None, name) and isinstance(format, FileChooser):
                paths = list(format.choose_files(paths))
        return paths

    def detect(self, source: Source, *, is_typed: bool = False) -> tuple[str, Source]:
        """The format's name, and the source as that format is to read it. What is being typed is not waited for."""
        options = source.options
        usual = "conll" if options.needs_labels or options.columns else "text"
        if is_typed:
            return options.format or usual, source
        name = options.format or self._by_extension(source) or self._by_bytes(source)
        if name in self._binary:
            source = attrs.evolve(source, text="")
            if not isinstance(wrapper := self._installed[name], Wrapper):
                return name, source
            name, source = None, wrapper.unpack(attrs.evolve(source, options=attrs.evolve(options, format=None)))
        if name in ("conll", "tokens") and not options.needs_labels:
            return self._unless_mistaken(name, source), source
        if name == "text" or name in self._of_tokens:
            return name, source
        if has_labelled_tokens(source.sample) and not name:
            return self._by_text(source, self._of_tokens) or usual, source
        source = with_wanted_keys(source)
        if not (name := name or self._by_text(source, list(self._installed))) and options.needs_labels:
            _refuse_unreadable(source)
        return name or usual, source

    def table(self, source: Source, extension: str) -> TableWriter:
        """The format that can write this file again, as a file with that extension."""
        tables = {name: each for name, each in self._installed.items() if isinstance(each, TableWriter)}
        name = source.options.format if source.options.format in tables else self._by_bytes(source)
        if not (name := name or self._by_text(source, list(tables))) or name not in tables:
            fix = f"Name its column of texts with --text-column.{self.missing_hint()}"
            raise VoteensError(f"{source.name}: this is not a CSV, JSON lines or Parquet table of texts. {fix}")
        if extension not in tables[name].extensions and any(extension in each.extensions for each in tables.values()):
            fix = f"Name a .{tables[name].extensions[0]} file with --output."
            raise VoteensError(f"{source.name}: a table is written as the kind that it is, not as {extension}. {fix}")
        return tables[name]

    def _by_extension(self, source: Source) -> str | None:
        """A format that cannot tell by content, or is not installed, has the files with its name as their extension."""
        unrecognisable = {*self._installed, *BUNDLED["format"]} - {*self._recognisable, "tokens"}
        return source.extension if source.extension in unrecognisable else None

    def _by_bytes(self, source: Source) -> str | None:
        # Text to be tagged may have no end, so its first bytes must do.
        source = attrs.evolve(source, text="", content=None if source.options.needs_labels else source.head)
        formats = self._recognisable
        return next((name for name in self._binary if name in formats and formats[name].recognise(source)), None)

    def _by_text(self, source: Source, among: Sequence[str]) -> str | None:
        names = [name for name in among if name in self._recognisable and name not in self._binary]
        sureness = {name: self._recognisable[name].recognise(source) for name in names}
        surest = max(sureness, key=sureness.__getitem__, default=None)
        return surest if surest and sureness[surest] > _NO_SIGN else None

    def _unless_mistaken(self, name: str, source: Source) -> str:
        """With no labels to go by, almost any file can be read as tokens or columns, and the result is nonsense."""
        if (found := self._by_text(source, list(self._installed))) in (None, name):
            return name
        remedy = f"say --from {found} to read it so" if name == "tokens" else f"it is read as such, not as {name}"
        source.repair(1, f"this looks like a {found} file", remedy)
        return name if name == "tokens" else str(found)

    def missing_hint(self) -> str:
        """For a file that could not be read, and that a format which is not installed might have recognised."""
        missing = {name: folder for name, folder in BUNDLED["format"].items() if name not in self._installed}
        if not missing:
            return ""
        folders = list(dict.fromkeys(missing.values()))
        if len(folders) > _MOST_NAMED:
            folders = [*(folder for folder in folders if not folder.startswith("formats/")), "formats/NAME"]
        paths = " ".join(f"./plugins/{folder}" for folder in folders)
        return f" To read {', '.join(missing)}, install from the voteens source folder: pip install {paths}"


def _refuse_unreadable(source: Source) -> None:
    """Any file that no format claims would be read as columns, and get advice about columns."""
    opening = _COMMENTS.sub("", source.opening, count=1)
    if _ENDS_IN_A_LABEL.match(opening[:1000]) or source.options.columns:
        return
    for kind, pattern in _UNREADABLE.items():
        if pattern.match(opening):
            fix = "Export it as JSON or as columns. If it is columns already, say --format conll (data.format)."
            raise source.error(1, f"this is {kind}, which no installed format reads. {fix}")
    if _OPENS_JSON.match(opening):
        line = [line for line, _ in source.records()][0]  # noqa: RUF015 (A fault in any record is the better message.)
        raise source.error(line, "this is JSON of a shape that no installed format knows.")


def has_labelled_tokens(records: Any) -> bool:
    """Then the tokens are read, whatever else the records have. Beside entities by offsets, they are not."""
    if not records or not isinstance(first := records[0], dict):
        return False
    tokens = [value for key, value in first.items() if plain_name(key) in TOKEN_NAMES and isinstance(value, list)]
    if not tokens or not all(isinstance(token, str) for token in tokens[0]):
        return False
    lists = [value for each in records if isinstance(each, dict) for value in each.values() if isinstance(value, list)]
    firsts = [value[0] for value in lists if value]
    has_offsets = any(isinstance(item, dict) and "start" in item and "token_start" not in item for item in firsts)
    token_lists = sum(isinstance(value, list) and len(value) == len(tokens[0]) for value in first.values())
    has_labels = token_lists > 1 and any(plain_name(key).endswith(("tags", "labels")) for key in first)
    has_text = any(isinstance(first.get(key), str) for key in TEXT_KEYS)
    return has_labels or not (has_offsets and has_text)
