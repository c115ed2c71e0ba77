"""How a model of format 1 cuts raw text when no language is named. A newer one takes it as "no way of its own"."""

from collections.abc import Iterator

import regex

_TOKEN = regex.compile(r"\d+(?:[.,:/]\d+)+|\w+|\S")
_SENTENCE_END = regex.compile(r"\p{Sentence_Terminal}")


def split_plainly(line: str) -> Iterator[list[tuple[int, int]]]:
    """Words, numbers and single marks. A sentence ends at a terminal mark that a space follows."""
    sentence: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(line):
        sentence.append(token.span())
        if _SENTENCE_END.fullmatch(token[0]) and line[token.end() : token.end() + 1].isspace():
            yield sentence
            sentence = []
    if sentence:
        yield sentence
