"""Input to `tag`: every format is recognised and needs no labels, and prose is never a table."""

import json
from itertools import chain, cycle, islice

import pytest

from voteens import Entity, ReadOptions, Sentence, VoteensError
from voteens.formats.untagged import Untagged
from voteens.formats.writing import write_sentences
from voteens.plugins.registry import Registry

REGISTRY = Registry.discover()
TOKENS = [("Mira", ",", "left"), ("Puri", "waits")]
LABELLED = [Sentence(tokens, (Entity("PER", 0, 1),)) for tokens in TOKENS]


def opened(text, name="in", given=None, **options):
    lines = text.splitlines(keepends=True) if isinstance(text, str) else text
    return Untagged.open(name, lines, given, ReadOptions(**options), REGISTRY)


@pytest.mark.parametrize("format", ["conll", "csv", "jsonl", "conllu", "ssf"])
@pytest.mark.parametrize("given", [None, "conll", "own"])
@pytest.mark.parametrize("task", ["entities", "tokens"])
def test_every_format_is_read_by_content_or_by_name(format, given, task):
    text = "".join(write_sentences(LABELLED, format, REGISTRY))
    source = opened(text, given=format if given == "own" else given, task=task)
    assert [(each.tokens, each.entities) for each in source.sentences()] == [(tokens, ()) for tokens in TOKENS]
    assert (source.kind, len(source.notices())) == (format, given == "conll" != format)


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
    assert [each.tokens for each in opened(text, name).sentences()] == TOKENS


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
        "id,text\n1,Mira left Puri today.\n2,Anil sang a song.\n",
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
    source = opened(text)
    assert (source.kind, "".join(source.lines)) == ("text", text)


@pytest.mark.parametrize(
    "lines", [["Mira B-PER\n", "left O\n", "\n"], ["1\tMira" + "\t_" * 8 + "\n", "\n"]], ids=["conll", "conllu"]
)
def test_endless_input_is_read_as_it_comes(lines):
    assert [each.tokens[0] for each in islice(opened(cycle(lines)).sentences(), 3)] == ["Mira"] * 3
    assert next(iter(opened(chain(["Mira left.\n"], cycle(["It rained.\n"]))).lines)) == "Mira left.\n"


def test_repairs_are_reported_and_an_error_says_how_to_read_raw_text():
    source = opened("Mira\tB-PER\n\tO\nleft\tO\nit\tO\n")
    assert [each.tokens for each in source.sentences()] == [("Mira", "left", "it")]
    assert [notice.place for notice in source.notices()] == ["in:2"]
    with pytest.raises(VoteensError, match=r"in:1: .*--from text"):
        list(opened('{"tokens": ["Mira"] is how a line opens.\n').sentences())
    with pytest.raises(VoteensError, match="Did you mean 'conll'"):
        opened("", given="conl")
