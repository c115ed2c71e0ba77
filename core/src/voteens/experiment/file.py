"""An experiment's raw settings, with `--set` applied, and the place where each was typed."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import attrs

from voteens.base.errors import VoteensError
from voteens.base.files import read_file
from voteens.plugins.checking import Key

MAX_EXPERIMENT_BYTES = 2**20
MAX_NESTING = 20
PATH_HINT = "In double quotes a backslash starts an escape. Write paths with / or in 'single quotes'."
_HEADER = re.compile(r"\s*(\[\[?)\s*([\w. \"'-]+?)\s*\]\]?\s*(#.*)?")
_ASSIGNMENT = re.compile(r"\s*([\w.\"'-][\w. \"'-]*)=")


@attrs.frozen
class ExperimentFile:
    path: Path
    table: dict[str, Any]
    lines: Mapping[Key, int]
    overridden: tuple[Key, ...]

    @classmethod
    def read(cls, source: Path | dict[str, Any], overrides: Mapping[str, Any] | Sequence[str]) -> Self:
        path = source if isinstance(source, Path) else Path("experiment")
        if path is source and path.is_file() and path.stat().st_size > MAX_EXPERIMENT_BYTES:
            raise VoteensError(f"{path}: over the limit of 1 MiB for an experiment file. Is it a corpus?")
        text = read_file(path).text(remedy="Save the file as UTF-8.") if path is source else ""
        table = _parse(path, text) if path is source else _as_toml(source)
        pairs = overrides.items() if isinstance(overrides, Mapping) else map(parse_override, overrides)
        overridden = tuple(_override(table, key, value) for key, value in pairs)
        if _is_deeper(table, MAX_NESTING):
            raise VoteensError(f"{path}: tables and lists nest deeper than the limit of {MAX_NESTING}.")
        return cls(path, table, dict(_key_lines(text)), overridden)

    def is_overridden(self, key: Key) -> bool:
        return any(key[: len(overridden)] == overridden for overridden in self.overridden)

    def describe(self, key: Key, message: str) -> str:
        dotted = ".".join(map(str, key))
        if self.is_overridden(key):
            return f"--set {dotted}: {message}"
        line = next((self.lines[key[:size]] for size in range(len(key), 0, -1) if key[:size] in self.lines), None)
        return f"{self.path}{f':{line}' if line else ''}: {dotted}: {message}"


def parse_override(assignment: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where the value is read as TOML or, failing that, as plain text."""
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not (key and equals):
        raise VoteensError(f"--set {assignment}: write KEY=VALUE, such as --set ensembles.0.optimizer=ga")
    try:
        parsed = tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return key, value
    # A folder may well be named 2024 or 2024-05-01.
    return key, value if key == "data.root" and not isinstance(parsed, str) else parsed


def split_key(dotted: str) -> list[str]:
    return [quoted or bare.strip() for quoted, bare in re.findall(r"""\s*["']([^"']*)["']\s*|([^.]+)""", dotted)]


def _parse(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise VoteensError(f"{path}: tables and lists nest deeper than the limit of {MAX_NESTING}.") from None
    except ValueError as error:
        lines = text.rstrip().split("\n")
        found = re.search(r"at line (\d+)", str(error))
        number = min(int(found[1]), len(lines)) if found else len(lines)
        reason = str(error).partition(" (at ")[0]
        raise VoteensError(f"{path}:{number}: not valid TOML: {reason}.{_syntax_hint(lines[number - 1])}") from None


def _syntax_hint(line: str) -> str:
    if "\\" in line:
        return f" {PATH_HINT}"
    if line.lstrip().startswith("```"):
        return " Remove the ``` lines, which are Markdown."
    if odd := re.search("[\u00a0\u2000-\u200f\u202f\u3000\ufeff]", line):
        return f" The line holds the invisible character U+{ord(odd[0]):04X}. Type it again with plain spaces."
    if re.search("[“”‘’]", line):
        return ' Use straight quotes ("), not curly ones.'
    if re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        return " Write true and false in small letters."
    return " Text needs quotes around it." if re.search(r"=\s*[A-Za-z./~]", line) else ""


def _is_deeper(value: Any, limit: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    return limit == 0 or any(_is_deeper(x, limit - 1) for x in (value.values() if isinstance(value, dict) else value))


def _key_lines(text: str) -> Iterator[tuple[Key, int]]:
    """tomllib keeps no positions. This finds headers and assignments, which is near enough to point at."""
    table: Key = ()
    last_index: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if (header := _HEADER.fullmatch(line.strip())) and (parts := split_key(header[2])):
            if header[1] == "[[" and len(parts) == 1:
                last_index[parts[0]] = last_index.get(parts[0], -1) + 1
            table = (parts[0], last_index[parts[0]], *parts[1:]) if parts[0] in last_index else tuple(parts)
            yield table, number
        elif assignment := _ASSIGNMENT.match(line):
            yield (*table, *split_key(assignment[1])), number


def _override(table: dict[str, Any], dotted: str, value: Any) -> Key:
    parts = split_key(dotted)
    if not 0 < len(parts) <= MAX_NESTING:
        raise VoteensError(f"--set {dotted}: write KEY=VALUE, such as --set data.root=corpora")
    node: Any = table
    key: Key = ()
    for part in parts:
        if key:
            node = node.setdefault(key[-1], [] if part.isdecimal() else {}) if isinstance(node, dict) else node[key[-1]]
        where = ".".join(map(str, key))
        if not isinstance(node, dict | list):
            raise VoteensError(f"--set {dotted}: {where} is a single value, with no keys inside it.")
        key = (*key, _index(node, part, f"--set {dotted}: {where}") if isinstance(node, list) else part)
    node[key[-1]] = _as_toml(value)
    return key


def _index(entries: list[Any], part: str, where: str) -> int:
    """An entry by its number or its name. The number after the last adds one."""
    names = [entry.get("name") if isinstance(entry, dict) else None for entry in entries]
    if part in names:
        return names.index(part)
    if not (part.isdecimal() and len(part) < 9 and int(part) <= len(entries)):
        raise VoteensError(f"{where} has no entry '{part}'. It has {len(entries)}; give a name, or a number from 0.")
    if int(part) == len(entries):
        entries.append({})
    return int(part)


def _as_toml(value: Any) -> Any:
    """A copy, with text and lists for the paths and tuples that Python callers pass."""
    if isinstance(value, Mapping):
        return {key: _as_toml(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_toml(item) for item in value]
    return str(value) if isinstance(value, Path) else value
