"""Input to `tag`: every format is recognised and needs no labels, and prose is never a table."""

import io
import json
from itertools import cycle, islice
from types import SimpleNamespace

import pytest

from voteens import Entity, InputFile, ReadOptions, Sentence, VoteensError
from voteens.formats.destination import Destination
from voteens.formats.reading import Reader
from voteens.plugins.registry import Registry

REGISTRY = Registry.discover()
TOKENS = [("Mira", ",", "left"), ("Puri", "waits")]
LABELLED = [Sentence(tokens, (Entity("PER", 0, 1),)) for tokens in TOKENS]


def read(text, name="in", given=None, **options):
    reader = Reader(ReadOptions(given, needs_labels=False, **options), REGISTRY)
    return list(reader.documents(InputFile(name, text.encode()))), reader.notices()


class Endless(io.RawIOBase):
    def __init__(self, piece):
        self.bytes = cycle(piece.encode())

    def read1(self, size):
        return bytes(islice(self.bytes, size))


@pytest.mark.parametrize("format", ["conll", "csv", "jsonl", "conllu", "ssf"])
@pytest.mark.parametrize("given", [None, "conll", "own"])
@pytest.mark.parametrize("task", ["entities", "tokens"])
def test_every_format_is_read_by_content_or_by_name(format, given, task):
    text = "".join(Destination.open(format, None, REGISTRY).pieces(LABELLED))
    documents, notices = read(text, given=format if given == "own" else given, task=task)
    assert [(each.tokenized.tokens, each.entities) for each in documents] == [(tokens, ()) for tokens in TOKENS]
    assert len(notices) == (given == "conll" != format)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("in", 'sentence_id,word\n1,Mira\n1,","\n1,left\n2,Puri\n2,waits\n'),
        ("in", '1,Mira,B-PER\n1,",",O\n1,left,O\n2,Puri,B-LOC\n2,waits,O\n'),
        ("in", "word;tag\nMira;7\n,;0\nleft;0\n\nPuri;\nwaits\n"),
        ("in", "Mira\tNNP\n,\t,\nleft\tVBD\n\nPuri\tNNP\nwaits\tVBZ\n"),
        ("in", "Mira PER\n, O\nleft O\n\nPuri LOC\nwaits O\n"),
        ("in.conll", "Mira\n,\nleft\n\nPuri\nwaits\n"),
        ("in", "\n".join(json.dumps({"tokens": tokens}) for tokens in TOKENS)),
        ("in", json.dumps([{"words": tokens, "ner_tags": [5]} for tokens in TOKENS], indent=1)),
        ("in", "\n".join("".join(f"{n}\t{w}" + "\t_" * 8 + "\n" for n, w in enumerate(s, 1)) for s in TOKENS)),
    ],
)
def test_labels_may_be_missing_or_unreadable(name, text):
    assert [each.tokenized.tokens for each in read(text, name)[0]] == TOKENS


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Mira\nPuri\nPatna\n",
        'Mira left, and Anil stayed.\n"Yes," she said, "I did."\nWell, no.\n',
        "Yes, Mira\nNo, Anil\nWell, Puri\n",
        "1,000\n2,500\n3,750\n",
        "1 Mira left\n2 Anil sang\n3 Puri waits\n",
        "1\tMira left Puri.\n2\tAnil sang a song.\n3\tIt rained all day.\n",
        "# Title\n\n| word | tag |\n|---|---|\n| Mira | B-PER |\n| left | O |\n| it | O |\n| so | O |\n",
        "- one thing\n- two things\n- three things\n",
        "Take the I-95\nAvoid the I-80\nMake a U-turn\n",
        "Jackie O\n",
        "[1] Mira left.\n{sic} Anil sang.\n",
        "米拉走了,阿尼尔唱歌\n下雨了,我们回家\n天晴了,他们出门\n",
        "<sentence>\nMira left.\n</sentence>\n",
        '"Open quote, never closed\n' + "word " * 40_000 + "\n",
    ],
    ids=lambda text: text[:20],
)
def test_prose_is_raw_text_and_loses_no_line(text):
    assert [(each.text, each.is_line) for each in read(text)[0]] == [(line, True) for line in text.split("\n")[:-1]]


@pytest.mark.parametrize(
    "piece",
    [
        "Mira B-PER\nleft O\n\n",
        "1\tMira" + "\t_" * 8 + "\n\n",
        "Mira left.\n",
        '{"text": "Mira"}\n',
        '{"tokens": ["Mira"]}\n',
    ],
    ids=["conll", "conllu", "text", "spans", "jsonl"],
)
def test_endless_input_is_read_as_it_comes(piece, monkeypatch):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=Endless(piece)))
    documents = Reader(ReadOptions(needs_labels=False), REGISTRY).documents("-")
    assert [each.text[:4] for each in islice(documents, 3)] == ["Mira"] * 3


@pytest.mark.parametrize(
    ("piece", "options"),
    [
        ("Mira\n\n", {"format": "conll"}),
        ("1\tMira" + "\t_" * 8 + "\n\n", {"format": "conllu"}),
        ("Mira,O\n,\n", {"format": "csv"}),
        ('7,"Mira left,\nand so on"\n', {"format": "csv", "text_column": "2"}),
    ],
)
def test_a_named_table_is_read_from_a_pipe_far_past_its_opening(piece, options, monkeypatch):
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=Endless(piece)))
    documents = Reader(ReadOptions(needs_labels=False, **options), REGISTRY).documents("-")
    assert [each.text[:4] for each in islice(documents, 12_000)] == ["Mira"] * 12_000


def test_repairs_are_reported_and_an_error_says_how_to_read_raw_text():
    documents, notices = read("Mira\tB-PER\n\tO\nleft\tO\nit\tO\n")
    assert [each.tokenized.tokens for each in documents] == [("Mira", "left", "it")]
    assert [notice.place for notice in notices] == ["in:2"]
    with pytest.raises(VoteensError, match=r"in:1: .*--from text"):
        read('{"tokens": ["Mira"] is how a line opens.\n')
    with pytest.raises(VoteensError, match="Did you mean 'conll'"):
        read("", given="conl")
