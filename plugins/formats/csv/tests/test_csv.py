"""Tables with a sentence or a text to a row. Those with a token to a row are tested with core's columns."""

import csv
import io
import json

import numpy as np
import pytest

from typed_corpora import entities_of, read_text
from voteens import ReadOptions, Source, VoteensError
from voteens_csv.format import Spreadsheet

TOKENS = [["Mira", "O'Neil", ",", '"', "left", "a\\b"], ["Puri"], ["It", "rained"] * 20]
LABELS = [["B-PER", "I-PER", "O", "O", "O", "O"], ["B-LOC"], ["O"] * 40]
ENTITIES = [[("PER", 0, 2)], [("LOC", 0, 1)], []]
NAMES = ("O", "B-PER", "I-PER", "B-LOC")
TEXTS = ['Mira said, "go; now".', "", "  One line,\n\nand\tanother | more ", "# 1", "word " * 40_000, "米拉走了"]


def saved(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def untagged(text, name="a.csv", **options):
    source = Source(name, text, ReadOptions(needs_labels=False, **options))
    assert Spreadsheet().recognise(source) > 0.2
    return list(Spreadsheet().read(source))


@pytest.mark.parametrize("cell", [" ".join, repr, json.dumps, lambda items: str(np.array(items))])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("header", [[], [["id", "sentence", "ner_tags"]], [["id", "Satz", "Klassen"]]])
def test_a_sentence_to_a_row(cell, delimiter, header):
    rows = [
        [f"s{at}", cell(tokens), cell(labels)] for at, (tokens, labels) in enumerate(zip(TOKENS, LABELS, strict=True))
    ]
    text = saved(header + rows, delimiter)
    corpus = read_text(text, strict=True)
    assert (list(map(list, corpus.text.sentences())), entities_of(corpus)) == (TOKENS, ENTITIES)
    assert [list(each.tokens) for each in untagged(text)] == TOKENS


def test_lists_may_be_numbers_extra_columns_or_the_other_side():
    text = saved(
        [["id", "tokens", "pos", "gold", "pred", "topic"], [7, ["Al", "ran"], ["N", "V"], [1, 0], [0, 3], "a b c"]]
    )
    gold, predicted = (read_text(text, side=side, label_names=NAMES) for side in ("gold", "predicted"))
    assert (entities_of(gold), entities_of(predicted)) == ([[("PER", 0, 1)]], [[("LOC", 1, 2)]])
    assert gold.text.columns == {"pos": ("N", "V")}
    assert [(each.id, each.fields) for each in untagged(text)] == [("7", {"topic": "a b c"})]


def test_labels_may_have_commas_between_them_and_columns_picks_among_them():
    text = saved([["body", "a", "b"], ["Al ran", "B-PER,O", "O, B-LOC"]])
    assert entities_of(read_text(text, columns=("body", "a"))) == [[("PER", 0, 1)]]
    assert entities_of(read_text(text, columns=("token", "_", "label"))) == [[("LOC", 1, 2)]]


def test_too_few_labels_are_an_error_and_in_an_output_an_abstention():
    text = "text,labels\nAl ran,B-PER O\nIt rained hard,O O\nSo it did,O O O\n"
    with pytest.raises(VoteensError, match=r"a\.txt:3: there are 3 tokens"):
        read_text(text)
    assert read_text(text, side="predicted").abstains.tolist() == [False, True, False]


def test_a_list_that_was_printed_short_is_refused():
    text = saved([["tokens", "tags"], *[[["a", "b"], ["O", "O"]]] * 2, ["['a' ... 'z']", "['O' ... 'O']"]])
    with pytest.raises(VoteensError, match=r"a\.txt:4: .*in full"):
        read_text(text)


def test_tokens_that_hold_spaces_are_no_sentences():
    assert read_text("word,lemma,tag\nNew Puri,new puri,B-LOC\nis,be,O\n").text.tokens == ("New Puri", "is")


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_each_row_of_texts_is_a_document_with_its_id_and_fields(delimiter):
    rows = [[f"k{at}", text, "x, y"] for at, text in enumerate(TEXTS)]
    found = untagged(saved([["key", "Body", "note"], *rows], delimiter), "in", text_column="body", id_column="key")
    assert [(each.id, each.text, each.fields) for each in found] == [(k, t, {"note": n}) for k, t, n in rows]
    assert [each.line for each in found] == [2, 3, 4, 7, 8, 9]


@pytest.mark.parametrize(
    ("text", "texts"),
    [
        ('id, body, n\n1, "Go, now", 2\n2, It rained, 3\n3, , 4\n', ["Go, now", "It rained", ""]),
        ("body\nGo; now\nIt rained; a|b\n", ["Go; now", "It rained; a|b"]),
        ("body\nGo, now\nIt rained\n", ["Go, now", "It rained"]),
        ('id;body\n1;"' + "Go, now\n" * 9_000 + '"\n', ["Go, now\n" * 9_000]),
        ("Body,,\nid,body,n\n1,Go,2\n", ["Go"]),
    ],
    ids=["spaced", "semicolons in one column", "commas in one column", "long first cell", "title"],
)
def test_the_header_shows_how_a_table_of_texts_is_laid_out(text, texts):
    assert [each.text for each in untagged(text, text_column="body")] == texts
    source = Source("a.csv", text, ReadOptions(needs_labels=False, text_column="body"))
    written = b"".join(Spreadsheet().with_column(source, "body", lambda rows: (each.text.upper() for each in rows)))
    assert [each.text for each in untagged(written.decode(), text_column="body")] == [each.upper() for each in texts]


def test_with_tabs_quotation_marks_may_be_plain_text_and_a_number_picks_a_column_with_no_header():
    texts = ['"Go," she said.', '"Never closed', "2"]
    text = "".join(f"{at}\t{each}\n" for at, each in enumerate(texts))
    found = untagged(text, "a.tsv", text_column="2", id_column="1")
    assert [(each.id, each.text) for each in found] == list(zip("012", texts, strict=True))


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("in", "id,text\n1,Mira left Puri today.\n2,Anil sang.\n", {}, "in:1: .*'id', 'text'.*--text-column"),
        ("in", "id\ttext\n1\t米拉走了\n2\t下雨了\n", {}, "in:1: .*--text-column"),
        ("a.csv", "review,stars\nGood food,5\nToo slow,1\n", {}, "a.csv:1: .*'review', 'stars'.*--text-column"),
        ("a.csv", "Survey\nid,text\n1,Mira left\n2,It rained\n", {}, "a.csv:2: .*'id', 'text'"),
        ("a.csv", "body\nMira left\n", {}, "a.csv:1: .*--text-column"),
        ("a.csv", "id,body\n1,a\n", {"text_column": "text"}, "a.csv:1: --text-column 'text' .*'id', 'body'"),
        ("a.csv", "id,body\n1,a\n", {"text_column": "body", "id_column": "key"}, "a.csv:1: --id-column 'key'"),
        ("a.csv", "id,body\n1,Yes, Mira\n", {"text_column": "body"}, "a.csv:2: .*double quotes"),
        ("a.csv", 'id,body\n1,"Yes\n2,No\n', {"text_column": "body"}, "a.csv:2: .*not valid CSV"),
    ],
)
def test_a_table_of_texts_is_never_guessed_at(name, text, options, message):
    with pytest.raises(VoteensError, match=message):
        untagged(text, name, **options)
