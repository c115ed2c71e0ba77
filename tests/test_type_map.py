import pytest

from voteens import Spans, TypeMap
from voteens.corpus.type_map import parse_type_maps

TAGSET = {"NEP": "PER", "NEL": "LOC", "NEO": "ORG"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [("NEP", "PER"), ("NEL", "PLACE"), ("NEO", "COMPANY"), ("NETI", "TIME"), ("NEN", "O")],
)
def test_a_rename_may_name_an_original_type_or_the_tagsets(name, expected):
    assert TypeMap({"LOC": "PLACE", "NEO": "COMPANY", "NETI": "TIME"}, TAGSET).new_type(name) == expected


def test_kept_types_escape_only_being_left_out_of_the_tagset():
    entities = Spans.from_triples([("NEP", 0, 1), ("GPE", 1, 2), ("NEN", 2, 3)])
    assert list(TypeMap(tagset=TAGSET).keeping(["NEP", "GPE"]).rename(entities)) == [("PER", 0, 1), ("GPE", 1, 2)]


def test_a_rename_for_one_output_overrides_that_for_all_in_any_order():
    maps = parse_type_maps(["a:GPE=ORG", "GPE=LOC"], ["a", "b"])
    assert maps == {"a": TypeMap({"GPE": "ORG"}), "b": TypeMap({"GPE": "LOC"})}
