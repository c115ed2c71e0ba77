"""Which format a file is in, when the user has not said."""

import re
from collections.abc import Collection
from pathlib import PurePath

from voteens.formats.conll import uses_tabs
from voteens.formats.conllu import looks_like_conllu
from voteens.formats.spreadsheet import has_quoted_cells

_SAMPLE_CHARACTERS = 50_000
_TOLD_BY_CONTENT = ("conll", "conllu", "csv", "jsonl", "ssf")
_SSF = re.compile(r"^ *<(Sentence|Story)( [^\t\n]{0,200})?>[ \t]*$", re.IGNORECASE | re.MULTILINE)
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^\n"]*"\s*:')
_ENDS_AS_CSV = re.compile(r'[,;|] ?"?(O|[BIESLU]-[^\s,;|"]+)"?[,;]*$')


def detect_format(name: str, text: str, installed: Collection[str]) -> str:
    """By content first: the bundled formats all turn up as .txt, with no extension, or under each other's."""
    extension = PurePath(name).suffix.removeprefix(".").lower()
    if extension in installed and extension not in _TOLD_BY_CONTENT:
        return extension
    sample = text[:_SAMPLE_CHARACTERS]
    if _JSON.match(sample):
        return "jsonl"
    if _SSF.search(sample):
        return "ssf"
    if extension in ("jsonl", "ndjson", "json"):
        return "jsonl"
    lines = [line for line in sample.split("\n") if line.strip() and not line.startswith("#")]
    if extension in ("conllu", "ssf") or looks_like_conllu(lines):
        return "ssf" if extension == "ssf" else "conllu"
    untabbed = [line for line in lines if "\t" not in line]
    if extension in ("csv", "tsv"):
        delimited = sum(any(mark in line for mark in ",;|") for line in untabbed)
    else:
        delimited = sum(bool(_ENDS_AS_CSV.search(line[-200:])) for line in untabbed)
    if delimited > len(lines) / 2 or (extension != "conll" and uses_tabs(lines) and has_quoted_cells(text)):
        return "csv"
    return "conll"
