"""Unlabelled text, streamed by core's reader and checked before any long work."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from os import PathLike
from typing import Any, TypeAlias

import attrs

import voteens
from voteens import Corpus, Document, InputFile, Model, ReadOptions, Sentence, VoteensError
from voteens_loop.letters import main_script
from voteens_loop.runs import AnyPath, Notify

Unlabelled: TypeAlias = AnyPath | InputFile | Corpus | Iterable[AnyPath | Document | Sentence]
"""What `voteens.read_documents` takes, except that the strings of an iterable are texts and not paths."""

_OPENING_DOCUMENTS = 1000
_FROM_PYTHON = "the pool"
# A no-break space may be part of a token.
_TOKEN = re.compile(r"[^ \t\n\r\f\v]+")


def pool_name(pool: Unlabelled) -> str:
    """What messages call it."""
    if not isinstance(pool, str | PathLike):
        return _FROM_PYTHON
    return "standard input" if str(pool) == "-" else str(pool)


def read_pool(
    pool: Unlabelled, from_: str | None, options: ReadOptions | None, model: Model, script: str | None, notify: Notify
) -> Iterator[Document]:
    """The documents that have text. The first are read at once, and refused if they are not in the model's script."""
    options = options or ReadOptions()
    options = attrs.evolve(
        options, format=from_ or options.format, needs_labels=False, whole_files=model.reads_whole_files
    )
    source = pool if isinstance(pool, str | PathLike | InputFile | Corpus) else _with_texts(pool, options.format)
    documents = (each for each in voteens.read_documents(source, options, on_notice=notify) if each.text.strip())
    if not (opening := list(islice(documents, _OPENING_DOCUMENTS))):
        raise VoteensError(f"{pool_name(pool)}: this is empty: there is no text in it. Name a file of unlabelled text.")
    found = main_script(word for each in opening for word in each.text[:10_000].split())
    if script and found and found != script and {found, script} - {"Cjk", "Hiragana", "Katakana"}:
        raise VoteensError(
            f"{opening[0].file}:{opening[0].line}: this is mostly in the {found} script, and the model learned from "
            f"{script}. Give text in the corpus's language and script, or check the encoding."
        )
    return chain(opening, documents)


def _with_texts(items: Iterable[Any], format: str | None) -> Iterator[Any]:
    """Each string as a document. In a format of records, the strings are instead the lines of one file."""
    lines = []
    for number, item in enumerate(items, 1):
        if isinstance(item, PathLike | Document | Sentence):
            yield item
        elif not isinstance(item, str):
            raise VoteensError(f"{_FROM_PYTHON}:{number}: this is {type(item).__name__}, not a string or a Document.")
        elif format in (None, "text", "lines", "tokens"):
            places = [[token.span() for token in _TOKEN.finditer(item)]] if format == "tokens" else None
            yield Document(item.removesuffix("\n"), sentences=places, file=_FROM_PYTHON, line=number)
        else:
            lines.append(item.removesuffix("\n"))
    if lines:
        yield InputFile(_FROM_PYTHON, "\n".join(lines).encode(errors="surrogatepass"))
