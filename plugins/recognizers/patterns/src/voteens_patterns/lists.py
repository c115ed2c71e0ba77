"""Reading a file that has a name a line, alone or with a tab and its type."""

import re
from pathlib import PurePath

from voteens import InputFile, VoteensError

MAX_TYPES = 300

_LAYOUT = "Write one name a line, alone or followed by a tab and its type."
_ENCODING_REMEDY = "Save the file as UTF-8, or name its encoding in params.encoding."
_HEADER = re.compile(r"(?i)(name|text|entity|term|pattern)s?\s*\t\s*(type|label|tag|category|class)s?")
_LINES_SAMPLED = 200
_OTHER_COLUMNS = r"[^\t]*[^\s\d][,;|]\S[^\t]*|[^\t]*[,;|] *[A-Z_]{3,}|[{\[].*"


def read_list(file: InputFile, kind: str | None, encoding: str) -> dict[str, list[str]]:
    """The names by type. With neither `kind` nor a column of types, the type is the file's name."""
    content = file.text(encoding, _ENCODING_REMEDY)
    if "\0" in content:
        raise VoteensError(f"{file.name}: this is not {encoding} text. {_ENCODING_REMEDY}")
    lines = [line.strip() for line in content.split("\n")]
    if not (filled := list(filter(None, lines))):
        raise VoteensError(f"{file.name}: this list is empty. {_LAYOUT}")
    if tabbed := next((line for line in filled if "\t" in line), None):
        if kind is None:
            return _typed(file.name, lines)
        raise VoteensError(
            f"{file.name}:{lines.index(tabbed) + 1}: a list of one type has no second column. "
            "If that column holds types, give the file as params.file."
        )
    sample = filled[:_LINES_SAMPLED]
    foreign = [line for line in sample if len(line) < 1000 and re.fullmatch(_OTHER_COLUMNS, line)]
    if len(foreign) > len(sample) / 2:
        raise VoteensError(f"{file.name}:{lines.index(foreign[0]) + 1}: this looks like CSV or JSON. {_LAYOUT}")
    return {kind or "_".join(PurePath(file.name).stem.split()): list(map(_unquoted, filled))}


def _typed(file: str, lines: list[str]) -> dict[str, list[str]]:
    by_type: dict[str, list[str]] = {}
    for number, line in enumerate(lines, start=1):
        cells = [_unquoted(cell.strip()) for cell in line.split("\t") if cell.strip()]
        if not any(cells) or (not by_type and _HEADER.fullmatch("\t".join(cells))):
            continue
        if len(cells) != 2 or not all(cells):
            raise VoteensError(f"{file}:{number}: expected a name, a tab and a type, as this list has types.")
        by_type.setdefault(cells[1], []).append(cells[0])
        if len(by_type) > MAX_TYPES:
            raise VoteensError(f"{file}:{number}: this makes over {MAX_TYPES} types. {_LAYOUT}")
    if not by_type:
        raise VoteensError(f"{file}: this list is empty. {_LAYOUT}")
    if len(by_type) > 2 and len({name for names in by_type.values() for name in names}) < len(by_type):
        raise VoteensError(f"{file}: there are more types than names, so the columns look swapped. {_LAYOUT}")
    return by_type


def _unquoted(cell: str) -> str:
    """A spreadsheet quotes a cell that holds a comma or a quotation mark."""
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
