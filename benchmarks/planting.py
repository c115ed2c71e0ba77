"""Errors of five kinds, planted in a corpus's labels."""

from collections import Counter

import attrs
import numpy as np

from voteens import Corpus, Spans

KINDS = ("missed", "spurious", "type", "boundary", "inconsistent")
SHARE = 0.05


def plant(corpus: Corpus, seed: int) -> tuple[Corpus, dict[tuple[str, ...], str]]:
    """The corpus with errors in `SHARE` of its entities, the kinds in turn; and the kind in each spoilt sentence."""
    rng, text, entities = np.random.default_rng(seed), corpus.text, list(corpus.entities.outermost())
    uses = Counter(text.tokens[start:end] for _, start, end in entities)
    is_free = np.array([any(map(str.isalnum, token)) for token in text.tokens])
    for _, start, end in entities:
        is_free[start:end] = False

    def fits(start: int, end: int, sentence: int) -> bool:
        return text.offsets[sentence] <= start < end <= text.offsets[sentence + 1] and is_free[start:end].all()

    def other_type(kind: str) -> str:
        return str(rng.choice([other for other, _, _ in entities if other != kind]))

    def spoilt(fault: str, kind: str, start: int, end: int) -> list[tuple[str, int, int]] | None:
        """What stands in this entity's place; None if it cannot have this fault."""
        sentence = text.sentence_ids[start]
        if fault == "missed":
            return []
        if fault == "type":
            return [(other_type(kind), start, end)]
        if fault == "inconsistent":
            is_repeated = uses[text.tokens[start:end]] > 2
            return [[], [(other_type(kind), start, end)]][rng.integers(2)] if is_repeated else None
        if fault == "spurious":
            first = int(rng.integers(text.offsets[sentence], text.offsets[sentence + 1]))
            last = first + min(end - start, 2)
            return [(kind, start, end), (kind, first, last)] if fits(first, last, sentence) else None
        moves = [(start + 1, end), (start, end - 1)] if end - start > 1 else []
        moves += [(start - 1, end)] if fits(start - 1, start, sentence) else []
        moves += [(start, end + 1)] if fits(end, end + 1, sentence) else []
        return [(kind, *moves[rng.integers(len(moves))])] if moves else None

    sentences, planted, replaced = list(text.sentences()), {}, {}
    for index in rng.permutation(len(entities)).tolist():
        tokens, fault = sentences[text.sentence_ids[entities[index][1]]], KINDS[len(planted) % len(KINDS)]
        if tokens not in planted and (instead := spoilt(fault, *entities[index])) is not None:
            planted[tokens], replaced[index] = fault, instead
        if len(planted) >= SHARE * len(entities):
            break
    triples = [each for index, entity in enumerate(entities) for each in replaced.get(index, [entity])]
    return attrs.evolve(corpus, entities=Spans.from_triples(triples)), planted
