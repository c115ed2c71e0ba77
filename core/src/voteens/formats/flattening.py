"""Documents as sentences for a format of tokens, cut so that no entity is lost."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from voteens.base.repairs import Repairs
from voteens.corpus.documents import Document
from voteens.corpus.raw_text import cut_into_sentences
from voteens.corpus.sentences import Entity, Sentence
from voteens.corpus.splitter import LineSplitter


def flattened(documents: Iterable[Document], split: LineSplitter, lost: Repairs) -> Iterator[Sentence]:
    """Tokens are cut where an entity starts or ends, and sentences that one spans are joined."""
    is_first = True
    for document in documents:

        def lose(what: str, example: str = "", document: Document = document) -> None:
            lost.add(what, document.file or "the output", document.line, example)

        if document.id is not None or any(each.confidence is not None for each in document.entities):
            lose("tokens do not keep a document's id or scores; the spans format does")
        if document.abstains or not document.text.strip():
            lose("a document that is empty or unlabelled has no labels to write; it is left out")
            continue
        tokens, breaks = _tokens(document, split)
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
            own = entities[bisect_left(firsts, start) : bisect_left(firsts, end)]
            yield Sentence(
                tuple(document.text[first:last] for first, last in tokens[start:end]),
                tuple(Entity(e.type, e.token_start - start, e.token_end - start, e.confidence) for e in own),
                starts_document=start == 0 and not is_first,
                file=document.file,
                lines=(document.line,) * (end - start),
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
