"""Lines of text as sentences, each with its tokens' places."""

import re
from collections.abc import Iterable, Iterator

from voteens.base.limits import MAX_SENTENCE_TOKENS
from voteens.corpus.documents import Document, Places
from voteens.corpus.sentences import Sentence
from voteens.corpus.splitter import LineSplitter

# Every sentence repeats its line, so past this length the output would grow with the square of the line.
MAX_REPEATED_LINE = 10_000
# A no-break space may be part of a token.
_BETWEEN_SPACES = re.compile(r"[^ \t\n\r\f\v]+")


def split_at_spaces(line: str) -> list[Places]:
    return [[token.span() for token in _BETWEEN_SPACES.finditer(line)]]


def split_lines(lines: Iterable[str], split: LineSplitter) -> Iterator[tuple[Sentence, Places]]:
    """Each sentence, with its tokens' places in its `text`. One that is over the limit is cut into pieces."""
    for number, line in enumerate(lines, start=1):
        line = line.removesuffix("\n")
        for whole in split(line):
            for first in range(0, len(whole), MAX_SENTENCE_TOKENS):
                places = whole[first : first + MAX_SENTENCE_TOKENS]
                tokens = tuple([line[start:end] for start, end in places])
                offset, stop = (places[0][0], places[-1][1]) if len(line) > MAX_REPEATED_LINE else (0, len(line))
                sentence = Sentence(tokens, text=line[offset:stop], text_offset=offset, lines=(number,) * len(tokens))
                yield sentence, [(start - offset, end - offset) for start, end in places] if offset else places


def as_documents(lines: Iterable[str], split: LineSplitter | None) -> Iterator[Document]:
    """One for each line, an empty one too. With no `split`, the model cuts it."""
    for number, line in enumerate(lines, start=1):
        text = line.removesuffix("\n")
        yield Document(text, sentences=list(split(text)) if split else None, line=number)
