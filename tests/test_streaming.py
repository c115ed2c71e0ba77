"""Columns that are to be tagged: they need no labels, and are read as they come."""

from itertools import cycle, islice

import pytest

from voteens import ReadOptions, Source, Table, VoteensError
from voteens.base.limits import MAX_SENTENCE_TOKENS
from voteens.formats.conll import Conll


def streamed(text, **options):
    return list(Conll().read(Source("in", text, ReadOptions(needs_labels=False, **options))))


@pytest.mark.parametrize(
    "text",
    [
        "#\nb\n\n#c\n",
        "\ufeff\n\n#\nb\n \n\n#c",
        "#\tO\nb\t\tB-X\n\t\n#c\t-X\t\n",
        "# O\nb B-X\n\n#c O\n",
        "#\tO\nb\n\n#c\n",
        "# sent_id = 1\n# two words\n#\tO\nb\tO\n\n# sent_id = 2\n#c\tO\n",
        "-DOCSTART- -X- O\n\n# SYM O\nb NN O\n\n#c NN O\n",
        "tag\ttoken\n\nO\t#\nO\tb\n\nO\t#c\n",
        "sentence\ttoken\ttag\n1\t#\tO\n1\tb\tO\n2\t#c\tO\n",
        "1\t#\n2\tb\n\n1\t#c\n",
    ],
)
def test_labels_are_not_needed_and_not_read(text):
    assert [(s.tokens, s.entities) for s in streamed(text)] == [(("#", "b"), ()), (("#c",), ())]


def test_extra_columns_have_the_names_that_they_have_in_training():
    for text in ("a DT O\nb NN B-X\n", "a\tDT\nb\tNN\n"):
        assert streamed(text)[0].columns == {"column2": ("DT", "NN")}
        assert streamed(text, columns=("token", "pos", "label"))[0].columns == {"pos": ("DT", "NN")}


@pytest.mark.parametrize("label", ["", "\tO"])
def test_a_first_sentence_of_one_numbered_token_does_not_mislead(label):
    assert [s.tokens for s in streamed(f"1\ta{label}\n\n1\tb{label}\n2\tc{label}\n")] == [("a",), ("b", "c")]


def test_a_space_in_some_lines_of_one_column_is_part_of_the_token():
    assert streamed("in\nNew Puri\n")[0].tokens == ("in", "New Puri")


@pytest.mark.parametrize("text", ["", "\n\n", "# a remark\n", "-DOCSTART- O\n\n", "token\ttag\n"])
def test_input_without_tokens_gives_no_sentence(text):
    assert streamed(text) == []


def test_rows_past_the_opening_are_read_only_as_sentences_are_wanted():
    rows = enumerate(cycle([["a"], []]), 1)
    table = Table(Source("in", "a\n\n", ReadOptions(needs_labels=False)), rows)
    assert [s.lines for s in islice(table.sentences(), 50)] == [(line,) for line in range(1, 100, 2)]
    assert next(rows)[0] == 101


def test_an_endless_sentence_is_refused():
    table = Table(Source("in", "a\n", ReadOptions(needs_labels=False)), enumerate(cycle([["a"]]), 1))
    with pytest.raises(VoteensError, match=f"in:1: .*limit of {MAX_SENTENCE_TOKENS}"):
        next(table.sentences())
