"""Documents as sentences for a format of tokens, cut so that no entity is lost."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import pairwise

from voteens.base.repairs import Repairs
from voteens.corpus.documents import Document
from voteens.corpus.raw_text import cut_into_sentences
from voteens.corpus.sentences import Entity, Sentence
from voteens.corpus.splitter import UNTRAINED, LineSplitter, load_splitter
from voteens.corpus.tokenizing import split_plainly


def as_sentences(items: Iterable[Document | Sentence], lost: Repairs) -> Iterator[Sentence]:
    """Tokens are cut where an entity starts or ends, and sentences that one spans are joined."""
    split, is_first = cache(partial(load_splitter, UNTRAINED, split_plainly)), True
    for document in items:
        if isinstance(document, Sentence) or document.tokenized:
            is_first = False
            yield document if isinstance(document, Sentence) else document.as_sentence()
            continue

        def lose(what: str, example: str = "", document: Document = document) -> None:
            lost.add(what, document.file or "the output", document.line, example)

        if not document.text.strip():
            lose("a document that is empty has no labels to write; it is left out")
            continue
        tokens, breaks = _tokens(document, split())
        starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
        entities: list[Entity] = []
        open_ends: list[int] = []
        for each in sorted(document.entities, key=lambda each: (each.start, -each.end)):
            first, last = bisect_right(ends, each.start), bisect_left(starts, each.end)
            while open_ends and open_ends[-1] <= first:
                open_ends.pop()
            if first >= last or (open_ends and last > open_ends[-1]):
                lose("an entity holds no token, or overlaps another without lying inside it; it is left out", each.text)
                continue
            open_ends.append(last)
            breaks.difference_update(range(first + 1, last))
            entities.append(Entity(each.type, first, last, each.confidence))
        firsts = [each.token_start for each in entities]
        for start, end in pairwise(sorted(breaks)):
            inside = entities[bisect_left(firsts, start) : bisect_left(firsts, end)]
            yield Sentence(
                tuple(document.text[first:last] for first, last in tokens[start:end]),
                tuple(Entity(e.type, e.token_start - start, e.token_end - start, e.confidence) for e in inside),
                starts_document=start == 0 and not (is_first or document.is_line),
                file=document.file,
                lines=(document.line,) * (end - start),
                abstains=document.abstains,
                unanswered_by=document.unanswered_by,
                id=document.id,
                fields=document.fields,
            )
        is_first = False


def _tokens(document: Document, split: LineSplitter) -> tuple[list[tuple[int, int]], set[int]]:
    """The tokens, and how many of them come before each sentence break."""
    edges = sorted({edge for each in document.entities for edge in (each.start, each.end)})
    tokens: list[tuple[int, int]] = []
    breaks = {0}
    for sentence in document.sentences or cut_into_sentences(document.text, split):
        for start, end in sentence:
            if (first := bisect_right(edges, start)) == len(edges) or edges[first] >= end:
                tokens.append((start, end))
            else:
                tokens += pairwise([start, *edges[first : bisect_left(edges, end)], end])
        breaks.add(len(tokens))
    return tokens, breaks
