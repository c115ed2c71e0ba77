"""New labels in brat's `.ann` file. An entity keeps its id, by which relations, events and notes name it."""

import re
from itertools import count

from voteens import Mention
from voteens_loop.corpus_file import CorpusFile
from voteens_loop.patching.lines import end_of, lines_of

_OPENING = re.compile(r"(\W*(T\S*)[\t ]+)\S+")
_PIECE = re.compile(r"[^\r\n]+")


def in_standoff(text: str, file: CorpusFile) -> str:
    if not file.is_standoff:
        raise ValueError("not a standoff file")
    lines, [document] = lines_of(text), file.documents
    ids = count(max(map(int, re.findall(r"\bT(\d+)\b", text)), default=0) + 1)
    line_end = (end_of(lines[0]) if lines else "") or "\n"
    added = []
    for old, new in file.changes[0]:
        if old is None:
            added.append(f"T{next(ids)}\t{_described(new, document.text)}{line_end}")
            continue
        if not (opening := _OPENING.match(line := lines[old.line - 1])):
            raise ValueError("not an entity's line")
        if new is None:
            if re.search(rf"(?m)^[REAMN#*]\S*\t[^\t\n]*[ :]{re.escape(opening[2])}(?!\S)", text):
                raise file.still_referred_to(document, old)
            lines[old.line - 1] = ""
        elif (new.start, new.end) == (old.start, old.end):
            lines[old.line - 1] = opening[1] + new.type + line[opening.end() :]
        else:
            lines[old.line - 1] = opening[1] + _described(new, document.text) + end_of(line)
    kept = "".join(lines)
    return kept + (line_end if added and kept and not end_of(kept) else "") + "".join(added)


def _described(mention: Mention | None, text: str) -> str:
    """brat cuts an entity at each line break."""
    assert mention, "a change has an old entity or a new one"
    pieces = list(_PIECE.finditer(text, mention.start, mention.end))
    offsets = ";".join(f"{each.start()} {each.end()}" for each in pieces)
    return f"{mention.type} {offsets}\t{' '.join(each[0] for each in pieces)}"
