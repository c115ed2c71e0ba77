"""Feature sets that would do nothing, or give the labels away."""

from types import SimpleNamespace

import pytest

from typed_corpora import read_text
from voteens import InputFile, Language, VoteensError
from voteens.checks.features import feature_notices
from voteens_columns import Columns
from voteens_gazetteer import Gazetteer

ROWS = "Mira NN B-NP B-person-actor 7 ann B-PER\nsaw VB B-VP O 0 - O\nrain NN B-NP O 0 - O\n\n"
TRAIN = read_text("word pos chunk fine fine_ner_tags by ner\n" + ROWS * 20)


def notices(feature_set):
    member = SimpleNamespace(features={"set": SimpleNamespace(value=feature_set)})
    return [str(notice) for notice in feature_notices([member], TRAIN, "entities")]


def test_a_second_column_of_labels_is_no_feature_unless_it_is_named():
    assert Columns().fit(TRAIN.text, Language())["names"] == ["pos", "chunk", "by"]
    honest = read_text("word pos fine fine_ner_tags ner\n" + "Mira NN B-actor 7 B-PER\nrain NN O 0 O\n\n" * 20)
    assert [each.message.split("'")[1] for each in Columns().notices(honest, "entities")] == ["fine", "fine_ner_tags"]
    assert Columns(("fine",)).fit(TRAIN.text, Language())["names"] == ["fine"]
    assert notices(Columns(("fine",))) == []


def test_a_column_that_gives_the_labels_away_is_refused_unless_it_is_named():
    with pytest.raises(VoteensError, match="'by' all but gives the labels away"):
        notices(Columns())
    assert notices(Columns(("by",))) == []


@pytest.mark.parametrize(
    "content",
    [
        *(b"name,type\nPuri,LOC\n", b"Puri;LOC\n", b"Puri LOC\n", b"LOC Puri\n", b'"Puri"\n', b'["Puri", "Agra"]'),
        *(b"Puri, Agra, Pune\n", b"????\n", "Puri\n".encode("utf-16-le"), "José\n".encode("cp1252")),
    ],
)
def test_a_gazetteer_of_something_else_than_names_is_refused(content):
    with pytest.raises(ValueError, match=r"a\.txt:1: .*UTF-8"):
        Gazetteer((InputFile("a.txt", content),))


def test_a_gazetteer_that_matches_nothing_is_warned_of():
    files = InputFile("a.txt", b"Mira\nAcme, Inc.\nPuri FC\n"), InputFile("b.txt", "JosÃ©\n".encode())
    assert [message[:6] for message in notices(Gazetteer(files))] == ["b.txt:"]
