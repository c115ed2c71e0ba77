import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from typed_corpora import entities_of, read_text
from voteens import VoteensError


def read_labels(labels, **options):
    return read_text("".join(f"w\t{label}\n" for label in labels.split(" ")), **options)


@pytest.mark.parametrize(
    "labels",
    [
        "B-A I-A I-A B-A O B-b-c",
        "I-A I-A I-A B-A O I-b-c",
        "B-A I-A E-A S-A O S-b-c",
        "B-A M-A E-A S-A O S-b-c",
        "B-A I-A L-A U-A O U-b-c",
        "I-A I-A E-A I-A O I-b-c",
    ],
)
def test_every_scheme_is_read_without_being_named_or_warned_of(labels):
    assert entities_of(read_labels(labels, strict=True)) == [[("A", 0, 3), ("A", 3, 4), ("b-c", 5, 6)]]


@pytest.mark.parametrize("labels", ["I-LOC I-LOC I-NEP O", "LOC LOC NEP O"])
def test_a_run_of_one_type_is_one_entity(labels):
    assert entities_of(read_labels(labels, strict=True)) == [[("LOC", 0, 2), ("NEP", 2, 3)]]


@given(st.lists(st.sampled_from(["O", *(f"{p}-{name}" for p in "BIES" for name in "XY")]), min_size=1, max_size=12))
def test_any_sequence_of_labels_is_read_as_seqeval_reads_it(labels):
    expected = [(name, start, last + 1) for name, start, last in get_entities(labels)]
    assert entities_of(read_labels(" ".join(labels))) == [expected]


@pytest.mark.parametrize(
    ("labels", "expected", "line", "words"),
    [
        ("O -LOC I-LOC -LOC", [("LOC", 1, 3), ("LOC", 3, 4)], 2, "lost its prefix.*2 cases"),
        ("B-X - _", [("X", 0, 1)], 2, "only a mark.*2 cases"),
        ("B-X o 0 B-O", [("X", 0, 1)], 2, "O is misspelt.*3 cases"),
        ("B-\u200dX I-X O\xa0", [("X", 0, 2)], 1, "invisible.*2 cases"),
        ("O b-per i-per", [("per", 1, 3)], 2, "prefix is not written"),
        ("B_X I–X X-B", [("X", 0, 2), ("X", 2, 3)], 1, "prefix is not written.*3 cases"),
        ("B-PER I-Per B-PER", [("PER", 0, 2), ("PER", 2, 3)], 2, "more than one case"),
        ("B I O", [("ENTITY", 0, 2)], 1, "no type"),
        ("B-X I i B", [("X", 0, 3), ("ENTITY", 3, 4)], 2, "no type.*3 cases"),
        ("B-X M E S-Y", [("X", 0, 3), ("Y", 3, 4)], 2, "no type.*2 cases"),
        ("TIM TIM B-X", [("TIM", 0, 2), ("X", 2, 3)], 1, "no prefix though others have"),
        ("B-X O I-X I-Y", [("X", 0, 1), ("X", 2, 3), ("Y", 3, 4)], 3, "not begun.*2 cases"),
        ("S-X B-X I-X O", [("X", 0, 1), ("X", 1, 3)], 3, "label that ends it"),
    ],
)
def test_a_slip_in_a_label_is_mended_counted_and_under_strict_refused(labels, expected, line, words):
    corpus = read_labels(labels)
    assert entities_of(corpus) == [expected]
    [notice] = corpus.notices
    assert re.match(f"a.txt:{line}: .*{words}", str(notice))
    with pytest.raises(VoteensError, match=f"a.txt:{line}: "):
        read_labels(labels, strict=True)


def test_a_label_in_small_letters_joins_the_type_that_the_file_has():
    assert entities_of(read_labels("b-per i-per B-PER")) == [[("PER", 0, 2), ("PER", 2, 3)]]


def test_a_named_scheme_settles_what_the_labels_leave_open():
    assert entities_of(read_labels("E-MAIL E-MAIL O", scheme="io", strict=True)) == [[("E-MAIL", 0, 2)]]
    assert read_labels("I-X O", scheme="bio").notices
    with pytest.raises(VoteensError, match=r"a\.txt:2: the label 'S-X' is not of the scheme bio"):
        read_labels("O S-X", scheme="bio")


@pytest.mark.parametrize("first", ["o", "\u200co", "b–x", "-x", "TIM", "date", ""])
def test_a_slip_in_the_first_row_does_not_make_it_a_header(first):
    assert len(read_labels(f"{first} B-x O").text) == 3
