import unicodedata

import attrs
import numpy as np
import pytest
import regex

from voteens import Spans, Text
from voteens.plugins.registry import Registry

NAMES = ["bengali", "hindi", "odia", "telugu", "urdu"]


@pytest.fixture(scope="module")
def language():
    return Registry.discover().language


def nested(language, words, *entities):
    found = language.rules["nested-numbers"](Text.from_sentences([words.split()]), Spans.from_triples(entities))
    assert set(entities) <= set(found)
    return [entity for entity in found if entity not in entities]


def test_oriya_is_another_name_for_odia(language):
    assert language("oriya") is language("odia")


@pytest.mark.parametrize("name", NAMES)
def test_word_lists_are_in_nfc_and_in_the_language_s_scripts(language, name):
    found = language(name)
    letters = "".join(rf"\p{{Script_Extensions={script}}}" for script in found.scripts)
    words = found.stop_words | found.split.abbreviations | found.rules["nested-numbers"].words
    assert [
        w for w in words if not regex.fullmatch(f"[{letters}]+", w) or not unicodedata.is_normalized("NFC", w)
    ] == []


def test_the_coarse_tagset_keeps_four_types_and_maps_them_to_themselves(language):
    coarse, twelve = (language("hindi").tagsets[name] for name in ("coarse", "nersseal"))
    assert len(twelve) == 12
    assert [name for name in twelve if name not in coarse] == ["NED", "NEA", "NEB", "NETP", "NETO", "NETE"]
    assert [coarse[name] for name in ("NEP", "NEL", "NEO", "NETI", "PER")] == ["PER", "LOC", "ORG", "MISC", "PER"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("hindi", "एक किलो"),
        ("hindi", "दो-तीन मील"),
        ("hindi", "ह\u095bार टन"),
        ("hindi", "२.५ लीटर"),
        ("bengali", "তিনটি বছর"),
        ("bengali", "দেড়শ মাইল"),
        ("telugu", "రెండు కిలోలు"),
        ("telugu", "mUduvela rUpAyalu"),
        ("urdu", "پانچ میل"),
        ("odia", "ସାତଶହ ଟଙ୍କା"),
    ],
)
def test_the_number_of_a_measure_is_nested_in_it(language, name, words):
    assert nested(language(name), words, ("NEM", 0, 2)) == [("NEN", 0, 1)]


def test_each_run_of_numbers_is_one_entity(language):
    assert nested(language("hindi"), "दो सौ से 300 दिन", ("NETI", 0, 5)) == [("NEN", 0, 2), ("NEN", 3, 4)]


@pytest.mark.parametrize("entities", [[], [("NEO", 0, 2)], [("NETI", 0, 1)], [("NEM", 1, 3)]])
def test_nothing_is_nested_in_other_types_or_with_the_same_extent(language, entities):
    assert nested(language("hindi"), "1947 एकता मंच", *entities) == []


def test_a_nested_number_has_its_holder_s_score_and_is_added_once(language):
    rule, text = language("hindi").rules["nested-numbers"], Text.from_sentences([["राम", "दस", "किलो"]])
    entities = attrs.evolve(Spans.from_triples([("NEP", 0, 1), ("NEM", 1, 3)]), scores=np.array([0.9, 0.4]))
    twice = rule(text, rule(text, entities))
    assert list(twice) == [("NEP", 0, 1), ("NEM", 1, 3), ("NEN", 1, 2)]
    assert twice.scores.tolist() == [0.9, 0.4, 0.4]
