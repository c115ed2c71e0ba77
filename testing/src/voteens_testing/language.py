"""Checks of a language."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral

import attrs
import regex

from voteens.corpus.spans import Spans
from voteens.interfaces.language import Language
from voteens_testing import samples
from voteens_testing.common import assert_well_formed, brief, is_pair, parts_of, unchanged
from voteens_testing.explaining import explained

_LINES = ("", " \t ", "one", "  Dr. Rao paid 1,200.50 (twice)!  Why?", "राम आया। वह गया॥", " ".join(samples.ODD_WORDS))


def describes_itself(language: Language) -> None:
    assert language.description, "it needs a description, which `voteens plugins` prints"
    for script in language.scripts:
        try:
            regex.compile(rf"\p{{Script={script}}}")
        except regex.error:
            raise AssertionError(f"'{script}' is not the name of a Unicode script") from None


def has_stop_words_that_can_match_a_token(language: Language) -> None:
    faulty = sorted(w for w in language.stop_words if w.split() != [w] or not unicodedata.is_normalized("NFC", w))
    assert not faulty, f"stop words must be single words in NFC, and these are not: {faulty}"


def maps_types_to_types(language: Language) -> None:
    for name, mapping in language.tagsets.items():
        for kind in (*mapping, *mapping.values()):
            assert regex.fullmatch(r"(?![BI]-)\S+", kind), f"'{kind}' in the tagset '{name}' is not a bare type"


def splits_a_line_without_losing_anything(language: Language) -> None:
    for line in (*_LINES, " ".join(sorted(language.stop_words))):
        sentences = _split(language, line)
        assert all(sentences), f"{line!r} has an empty sentence"
        tokens = [token for sentence in sentences for token in sentence]
        assert all(0 <= start < end <= len(line) for start, end in tokens), f"a token is empty or outside {line!r}"
        assert all(a[1] <= b[0] for a, b in pairwise(tokens)), f"tokens overlap or are out of order in {line!r}"
        kept = "".join(line[start:end] for start, end in tokens)
        assert _visible(kept) == _visible(line), f"some of {line!r} is in no token"


def keeps_marks_with_their_letters(language: Language) -> None:
    line = "किताब తెలుగు e\u0301te\u0301"
    starts = [start for sentence in _split(language, line) for start, _ in sentence]
    assert not any(regex.match(r"\p{M}", line[start]) for start in starts), "a token starts with a combining mark"


def has_rules_that_only_add_entities(language: Language) -> None:
    text = samples.text_of([["12", "km", "on", "3", "May"], ["7"], samples.ODD_WORDS])
    some = Spans.from_triples([("NEM", 0, 2), ("NETI", 3, 5), ("NEN", 5, 6), ("PER", 6, 14)])
    for name, rule in language.rules.items():
        for entities in (some, Spans.from_triples([])):
            with unchanged(text=parts_of(text), entities=attrs.astuple(entities)):
                ruled = rule(text, entities)
            assert isinstance(ruled, Spans), (
                f"the rule '{name}' must return Spans.join([entities, Spans.from_triples(new)]), not {brief(ruled)}"
            )
            assert_well_formed(ruled, text)
            assert set(entities) <= set(ruled), f"the rule '{name}' must return the old entities with the new"
            assert len(set(ruled)) == len(ruled), f"the rule '{name}' gives an entity twice"


def _split(language: Language, line: str) -> list[Sequence[tuple[int, int]]]:
    expected = "split must give a list of (start, end) for each sentence, as [[(0, 3), (4, 6)]] for 'Ram is'"
    found = language.split(line)
    assert isinstance(found, Iterable), f"{expected}, but it gave {brief(found)}"
    sentences = list(found)
    for sentence in sentences:
        are_places = isinstance(sentence, Sequence) and all(
            is_pair(token) and all(isinstance(end, Integral) for end in token) for token in sentence
        )
        assert are_places, f"{expected}, but one sentence is {brief(sentence)}"
    return sentences


def _visible(text: str) -> str:
    return str(regex.sub(r"[\s\p{Cf}]", "", text))


LANGUAGE_CHECKS = explained(
    describes_itself,
    has_stop_words_that_can_match_a_token,
    maps_types_to_types,
    splits_a_line_without_losing_anything,
    keeps_marks_with_their_letters,
    has_rules_that_only_add_entities,
)
