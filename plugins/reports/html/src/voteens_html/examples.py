"""Mistakes shown in their sentences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import PurePath

import attrs

from voteens import Corpus
from voteens_html.mistakes import Mention, Mistake

MAX_EXAMPLES = 16
CONTEXT_TOKENS = 10
MAX_PIECE_CHARACTERS = 400


@attrs.frozen
class Piece:
    """Some words of a sentence, with their type if they are an entity."""

    text: str
    type: str | None = None


@attrs.frozen
class Example:
    """One stretch of a sentence as each side has it. A side with no entity there has no pieces."""

    place: str
    gold: tuple[Piece, ...]
    predicted: tuple[Piece, ...]


def choose_examples(mistakes: Iterable[Mistake], corpus: Corpus) -> list[Example]:
    """Each combination of types takes its turn, the commonest first, and the same words are not shown twice."""
    by_types: dict[tuple[str, ...], dict[tuple[str, ...], Mistake]] = defaultdict(dict)
    for mistake in mistakes:
        by_types[mistake.types].setdefault(corpus.text.tokens[mistake.start : mistake.end], mistake)
    queues = sorted((by_words.values() for by_words in by_types.values()), key=len, reverse=True)
    in_turn = [mistake for turn in zip_longest(*queues) for mistake in turn if mistake]
    return [example_of(mistake, corpus) for mistake in in_turn[:MAX_EXAMPLES]]


def example_of(mistake: Mistake, corpus: Corpus, *, both_sides: bool = False) -> Example:
    text = corpus.text
    sentence = int(text.sentence_ids[mistake.start])
    first, last = text.offsets[sentence : sentence + 2].tolist()
    start, end = max(first, mistake.start - CONTEXT_TOKENS), min(last, mistake.end + CONTEXT_TOKENS)
    before, after = ([Piece("…")] if is_cut else [] for is_cut in (start > first, end < last))
    gold, predicted = (
        (*before, *_pieces(text.tokens, mentions, start, end), *after) if mentions or both_sides else ()
        for mentions in (mistake.gold, mistake.predicted)
    )
    file = PurePath(corpus.files[sentence]).name
    return Example(f"{file}:{corpus.lines[mistake.start]}" if file else "", gold, predicted)


def _pieces(tokens: Sequence[str], mentions: Iterable[Mention], start: int, end: int) -> list[Piece]:
    pieces = []
    for mention in mentions:
        pieces += [_piece(tokens[start : mention.start]), _piece(tokens[mention.start : mention.end], mention.type)]
        start = mention.end
    return [piece for piece in (*pieces, _piece(tokens[start:end])) if piece.text]


def _piece(tokens: Sequence[str], type_name: str | None = None) -> Piece:
    text, half = " ".join(tokens), MAX_PIECE_CHARACTERS // 2
    return Piece(text if len(text) <= MAX_PIECE_CHARACTERS else f"{text[:half]} … {text[-half:]}", type_name)
