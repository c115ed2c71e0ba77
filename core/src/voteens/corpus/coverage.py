"""The `covered` match: which letters and digits lie inside an entity, whatever its type."""

import unicodedata
from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Bools, Floats, Ints, offsets_of, ranges
from voteens.corpus.corpus import Corpus
from voteens.corpus.raw_text import RawText
from voteens.corpus.scoring import Score
from voteens.corpus.spans import Spans
from voteens.corpus.text import has_words

BARE = -1.0
"""The level of a letter that no entity covers."""


@attrs.frozen
class CoveredScore(Score):
    """`correct` counts the gold entities that are covered, and precision is by letters and digits."""

    documents: int = attrs.field(default=0, kw_only=True)
    clean_documents: int = attrs.field(default=0, kw_only=True)
    """How many documents have every gold entity covered. In a file that marks no documents, each sentence is one."""


@attrs.frozen(eq=False)
class LetterPlaces:
    """The letters, their marks and the digits of a text, numbered from 0. A bare label has one."""

    raw: RawText
    places: Ints
    """Where each stands among the characters of `raw`."""

    @classmethod
    def of(cls, corpora: Sequence[Corpus]) -> Self:
        """The letters of the corpora's texts, end to end."""
        raws = [each.raw or RawText.joining(each.text, each.files, each.lines) for each in corpora]
        shifts = offsets_of([int(each.bases[-1]) for each in raws])
        starts, ends = np.hstack([np.array([r.starts, r.ends]) + at for r, at in zip(raws, shifts, strict=False)])
        raw = RawText(tuple(document for each in raws for document in each.documents), starts, ends)
        if not any(has_words(each.text) for each in corpora):
            return cls(raw, starts)
        codes = np.frombuffer("".join(each.text for each in raw.documents).encode("utf-32-le", "surrogatepass"), "<u4")
        used = np.flatnonzero(np.bincount(codes)).tolist()
        letters = [code for code in used if unicodedata.category(chr(code))[0] in "LMN"]
        return cls(raw, np.flatnonzero(np.isin(codes, letters)))

    def inside(self, entities: Spans) -> tuple[Ints, Ints]:
        """Every letter of every entity: the entity's place, and the letter."""
        characters = self.raw.to_characters(entities)
        firsts, ends = self.places.searchsorted(characters.starts), self.places.searchsorted(characters.ends)
        return np.repeat(np.arange(len(entities)), ends - firsts), ranges(firsts, ends)


@attrs.frozen(eq=False)
class Coverage:
    """What scored entities cover. A level is the highest threshold on their scores that leaves something covered."""

    gold_levels: Floats
    """Each gold entity's level, which is that of its least covered letter."""
    levels: Floats
    """The level of each letter that is covered. `tokens` and `is_gold` describe the same letters."""
    tokens: Ints
    is_gold: Bools

    @classmethod
    def of(cls, gold: Spans, scored: Spans, letters: LetterPlaces) -> Self:
        """The scores must be from 0 to 1."""
        levels, gold_levels = np.full(len(letters.places), BARE), np.ones(len(gold))
        owners, covered = letters.inside(scored)
        np.maximum.at(levels, covered, scored.scores[owners])
        owners, wanted = letters.inside(gold)
        np.minimum.at(gold_levels, owners, levels[wanted])
        covered = np.flatnonzero(levels > BARE)
        tokens = letters.raw.ends.searchsorted(letters.places[covered], side="right")
        return cls(gold_levels, levels[covered], tokens, np.isin(covered, wanted))


def covered_score(gold: Corpus, predicted: Spans, letters: LetterPlaces) -> CoveredScore:
    """A type's recall is of its gold entities, covered by any entity; its precision, of its letters in any gold one."""
    wanted, text = gold.entities, gold.text
    predicted = attrs.evolve(predicted, scores=np.ones(len(predicted)))
    is_covered = Coverage.of(wanted, predicted, letters).gold_levels > BARE

    def scored(hits: Bools, found: Spans) -> CoveredScore:
        is_gold, correct = Coverage.of(wanted, found, letters).is_gold, int(hits.sum())
        precision, recall = 100 * int(is_gold.sum()) / max(len(is_gold), 1), 100 * correct / max(len(hits), 1)
        f1 = 2 * precision * recall / (precision + recall or 1)
        return CoveredScore(precision, recall, f1, correct, len(found), len(hits))

    kinds, names = np.array(wanted.types)[wanted.type_ids], sorted(wanted.type_counts() | predicted.type_counts())
    owners = text.documents if gold.raw or np.ptp(text.documents) else np.arange(text.sentence_count)
    documents, spoilt = len(np.unique(owners)), len(np.unique(owners[text.sentence_ids[wanted.starts[~is_covered]]]))
    types: dict[str, Score] = {name: scored(is_covered[kinds == name], predicted.with_types([name])) for name in names}
    overall = scored(is_covered, predicted)
    return attrs.evolve(overall, types=types, documents=documents, clean_documents=documents - spoilt)


def covered_terms(gold: Spans, predicted: Spans, edges: Ints, letters: LetterPlaces) -> Floats:
    """`[stretches, 4]`: what the tokens between each two edges add to the two sides of recall, then of precision."""
    cover = Coverage.of(gold, attrs.evolve(predicted, scores=np.ones(len(predicted))), letters)
    counted = gold.starts[cover.gold_levels > BARE], gold.starts, cover.tokens[cover.is_gold], cover.tokens
    return np.diff([tokens.searchsorted(edges) for tokens in counted]).T.astype(np.float64)
