"""An output laid over another corpus by their characters, however each is cut into tokens."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np

from voteens import Bools, Corpus, Ints, Letters, Spans
from voteens_alignment.matching import UNMATCHED, Units, match_characters, with_trusted_ids

_LEAST_SHARED = 0.75
"""The least share of the shorter text's characters that two texts must have in common."""


@attrs.frozen(eq=False)
class Overlay:
    reference: Corpus
    output: Corpus
    known: Letters
    new: Letters
    matched: Ints
    """The characters of the output that are in the reference, in order."""
    places: Ints
    """Where each of those is in the reference."""
    known_units: Units
    new_units: Units

    @classmethod
    def of(cls, reference: Corpus, output: Corpus) -> Self:
        by_document = bool(reference.raw and output.raw)
        units = with_trusted_ids(_units(reference, by_document), _units(output, by_document))
        found = match_characters(*units)
        matched = np.flatnonzero(found != UNMATCHED)
        letters = Letters.of(reference.text), Letters.of(output.text)
        return cls(reference, output, *letters, matched, found[matched], *units)

    @cached_property
    def shared_ids(self) -> set[str | None]:
        """The ids by which documents were matched."""
        return set(self.known_units.ids) & set(self.new_units.ids) - {None}

    @cached_property
    def equal_share(self) -> float:
        """The share of the shorter text's characters that match, without documents whose ids the other text lacks."""
        counted = {None, *self.shared_ids}
        length = min(
            sum(len(text) for name, text in zip(units.ids, units.texts, strict=True) if name in counted)
            for units in (self.known_units, self.new_units)
        )
        return self.equal_count / max(length, 1)

    @property
    def is_same_text(self) -> bool:
        return self.equal_share >= _LEAST_SHARED or not (len(self.reference.text) and len(self.output.text))

    @cached_property
    def equal_count(self) -> int:
        known, new = (
            np.frombuffer(each.run.encode("utf-32", "surrogatepass"), np.uint32)[1:] for each in (self.known, self.new)
        )
        return int((known[self.places] == new[self.matched]).sum())

    @cached_property
    def sentence_places(self) -> Ints:
        """For each sentence of the output, the one of the reference that it starts in, or UNMATCHED."""
        firsts, lasts = self._matched_within(self.new.sentences[:-1], self.new.sentences[1:])
        places = np.full(len(firsts), UNMATCHED)
        places[firsts <= lasts] = self.reference.text.sentence_ids[
            self.known.token_of[self.places[firsts[firsts <= lasts]]]
        ]
        return places

    def unanswered(self) -> Bools:
        """The tokens of the reference that the output lacks or leaves unlabelled. A mark that it dropped is not one."""
        text, places = self.reference.text, self.places
        if self.output.abstains is not None:
            places = places[~self.output.abstains[self.output.text.sentence_ids[self.new.token_of[self.matched]]]]
        lacking = np.ones(len(text), dtype=bool)
        lacking[self.known.token_of[places]] = False
        in_lost_sentence = np.logical_and.reduceat(lacking, text.offsets[:-1])[text.sentence_ids]
        doubtful = np.flatnonzero(lacking & ~in_lost_sentence).tolist()
        lacking[doubtful] = [any(map(str.isalnum, text.tokens[at])) for at in doubtful]
        return lacking

    def token_labels(self) -> Spans:
        """In the `tokens` task, each token takes the label of its first character that has one."""
        labelled = self.output.entities
        label_of = np.full(len(self.output.text), UNMATCHED)
        label_of[labelled.starts] = np.arange(len(labelled))
        tokens, first = np.unique(self.known.token_of[self.places], return_index=True)
        labels = label_of[self.new.token_of[self.matched[first]]]
        tokens, labels = tokens[labels != UNMATCHED].astype(np.int64), labels[labels != UNMATCHED]
        return attrs.evolve(labelled[labels], starts=tokens, ends=tokens + 1, cuts=None)

    def entities(self) -> Spans:
        """Exactly, if the reference has offsets. If it has only tokens, an entity takes all of each that it touches."""
        text, raw = self.reference.text, self.reference.raw
        starts, ends = self._output_letters()
        firsts, lasts = self._matched_within(starts, ends)
        found = np.flatnonzero(firsts <= lasts)
        lengths, starts, ends = (ends - starts)[found], self.places[firsts[found]], self.places[lasts[found]] + 1
        in_one_place = (starts < ends) & (ends - starts <= 2 * lengths + 20)
        kept, starts, ends = self.output.entities[found[in_one_place]], starts[in_one_place], ends[in_one_place]
        first, last = self.known.token_of[starts].astype(np.int64), self.known.token_of[ends - 1].astype(np.int64)
        if raw is None:
            last = np.minimum(last, text.offsets[text.sentence_ids[first] + 1] - 1)
            return attrs.evolve(kept, starts=first, ends=last + 1, cuts=None).in_order()
        opening, closing = raw.starts[first], raw.ends[last]
        # Characters of the token that the output lacks go with the entity beside them.
        is_matched = np.zeros(len(self.known.run), dtype=bool)
        is_matched[self.places] = True
        for at in np.flatnonzero(starts > self.known.tokens[first]).tolist():
            if is_matched[(base := self.known.tokens[first[at]]) : starts[at]].any():
                opening[at] += _characters_in(text.tokens[first[at]], starts[at] - base + 1) - 1
        for at in np.flatnonzero(ends < self.known.tokens[last + 1]).tolist():
            if is_matched[ends[at] : self.known.tokens[last[at] + 1]].any():
                inside = _characters_in(text.tokens[last[at]], ends[at] - self.known.tokens[last[at]])
                closing[at] = raw.starts[last[at]] + inside
        return raw.to_tokens(attrs.evolve(kept, starts=opening, ends=closing, cuts=None), text)

    def _matched_within(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """The first and the last matched character of each stretch of the output, as places in `matched`."""
        return np.searchsorted(self.matched, starts), np.searchsorted(self.matched, ends) - 1

    def _output_letters(self) -> tuple[Ints, Ints]:
        """Where the output's entities start and end among its letters."""
        entities, raw, tokens = self.output.entities, self.output.raw, self.output.text.tokens
        starts, ends = self.new.tokens[entities.starts], self.new.tokens[entities.ends]
        if raw is not None and entities.cuts is not None:
            characters = raw.to_characters(entities)
            for at in np.flatnonzero(entities.cuts.any(axis=1)).tolist():
                for letters, place in ((starts, characters.starts[at]), (ends, characters.ends[at])):
                    token = int(np.searchsorted(raw.starts, place, side="right")) - 1
                    before = len(Letters.of_token(tokens[token][: place - raw.starts[token]]))
                    letters[at] = min(self.new.tokens[token] + before, self.new.tokens[token + 1])
        return starts, ends


def _units(corpus: Corpus, by_document: bool) -> Units:
    letters = Letters.of(corpus.text)
    bounds, ids = letters.sentences, corpus.ids
    if by_document and corpus.raw:
        ids = [each.id for each in corpus.raw.documents]
        bounds = letters.sentences[np.searchsorted(corpus.text.documents, np.arange(len(ids) + 1))]
    return Units(letters.pieces(bounds), bounds, [None if each is None else str(each) for each in ids])


def _characters_in(token: str, letters: int) -> int:
    """The fewest of the token's characters that hold so many letters."""
    totals = np.cumsum([len(Letters.of_token(character)) for character in token])
    return min(int(np.searchsorted(totals, letters)) + 1, len(token))
