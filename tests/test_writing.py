import csv
import io
import json
from contextlib import suppress
from itertools import count, islice

import attrs
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from seqeval.scheme import BILOU, IOB1, IOB2, IOBES, Entities

from support import toy_corpus
from typed_corpora import entities_of, installed, read_text
from voteens import Entity, InputFile, ReadOptions, Sentence, VoteensError, read_corpus
from voteens.formats.destination import Destination

FORMATS = ["conll", "conllu", "csv", "jsonl", "ssf"]
NESTING = ["jsonl", "ssf"]
AWKWARD = ["#", "#a", "# a = b", '"', '""', "'", "'=", "=1", ",", ";", "((", "))", "<Sentence>", "<ne=X>", "1", "2"]
AWKWARD += ["O", "B-X", "_", "-", "word", "tag", "a b", "\xa0", "a\u2028b", "\x85", "\ufeffa", "क़\u200c", "{", "sep=;"]
TOKENS = st.sampled_from(AWKWARD) | st.text(st.characters(categories="LMNPS"), min_size=1, max_size=4)
TYPES = st.sampled_from(["PER", "creative-work", "B", "I-X", "स्थान", "a|b"])


@st.composite
def spans(draw, start, end, depth, apart):
    found = []
    while start < end:
        stop = draw(st.integers(start + 1, end))
        if draw(st.booleans()):
            found.append(Entity(draw(TYPES), start, stop))
            found += draw(spans(start, stop, depth - 1, apart)) if depth else []
            stop += apart
        start = stop
    return found


@st.composite
def corpora(draw, depth=0, apart=False, by_token=False):
    sentences = []
    for index, tokens in enumerate(draw(st.lists(st.lists(TOKENS, min_size=1, max_size=5), min_size=1, max_size=3))):
        if by_token:
            labels = st.sampled_from(["NN", "O", "B-X", "tag", "-LRB-", "3", ","])
            entities = [Entity(draw(labels), at, at + 1) for at in range(len(tokens))]
        else:
            entities = draw(spans(0, len(tokens), depth, apart))
        sentences.append(Sentence(tuple(tokens), tuple(entities), starts_document=index > 0 and draw(st.booleans())))
    return sentences


def written(sentences, format, **options):
    return "".join(Destination.open(format, None, installed(), **options).pieces(sentences))


@pytest.mark.parametrize("scheme", ["bio", "iob1", "io", "bioes", "bilou"])
@pytest.mark.parametrize("format", ["conll", "conllu", "csv"])
@settings(max_examples=25)
@given(data=st.data())
def test_writing_then_reading_labels_is_the_identity(format, scheme, data):
    sentences = data.draw(corpora(apart=scheme == "io"))
    text = written(sentences, format, scheme=scheme)
    assert list(read_text(text, f"a.{format}", strict=True).sentences()) == sentences


@pytest.mark.parametrize("format", NESTING)
@given(sentences=corpora(depth=2))
def test_writing_then_reading_nested_entities_is_the_identity(format, sentences):
    assert list(read_text(written(sentences, format), strict=True).sentences()) == sentences


@pytest.mark.parametrize("format", FORMATS)
@given(sentences=corpora(by_token=True))
def test_writing_then_reading_a_label_for_each_token_is_the_identity(format, sentences):
    assume(format != "ssf" or all("((" not in sentence.tokens for sentence in sentences))
    text = written(sentences, format, task="tokens")
    assert list(read_text(text, f"a.{format}", task="tokens", strict=True).sentences()) == sentences


@pytest.mark.parametrize(("format", "name"), [("conll", "column2"), ("conllu", "xpos"), ("csv", "P"), ("jsonl", "P")])
def test_extra_columns_survive(format, name):
    sentences = [Sentence(("a", "b"), (Entity("X", 0, 1),), {name: ("DT", "NN")})]
    assert list(read_text(written(sentences, format), strict=True).sentences()) == sentences


@pytest.mark.parametrize(("scheme", "oracle"), [("bio", IOB2), ("iob1", IOB1), ("bioes", IOBES), ("bilou", BILOU)])
def test_written_labels_are_valid_in_their_scheme_for_seqeval(scheme, oracle):
    corpus = toy_corpus(20)
    blocks = written(corpus.sentences(), "conll", scheme=scheme).strip().split("\n\n")
    decoded = Entities([[line.split("\t")[1] for line in block.split("\n")] for block in blocks], oracle).entities
    assert [[(e.tag, e.start, e.end) for e in sentence] for sentence in decoded] == entities_of(corpus)


@pytest.mark.parametrize("token", ["a\tb", "a\nb", " a", " ", "a\r"])
@pytest.mark.parametrize("format", ["conll", "conllu", "csv", "ssf"])
def test_a_token_that_a_format_cannot_hold_is_refused_and_jsonl_holds_it(format, token):
    sentence = Sentence(("x", token), file="in.jsonl", lines=(4, 4))
    with pytest.raises(VoteensError, match=rf"in\.jsonl:4: the {format} format cannot hold"):
        written([sentence], format)
    assert read_text(written([sentence], "jsonl")).text.tokens == sentence.tokens


def test_no_csv_cell_is_a_formula():
    sentence = Sentence(("=1+1", "-2", "+3", "@a"), (), {"=b": ("=c",) * 4})
    cells = [cell for row in csv.reader(io.StringIO(written([sentence], "csv"))) for cell in row]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_jsonl_gives_what_a_model_adds_and_stays_on_one_line():
    entity = Entity("LOC", 0, 1, 0.5, "Puri", 0, 4)
    [line] = written([Sentence(("Puri",), (entity,), text="Puri\u2028", lines=(3,))], "jsonl").splitlines()
    assert json.loads(line) == {"text": "Puri\u2028", "tokens": ["Puri"], "entities": [attrs.asdict(entity)], "line": 3}


@pytest.mark.parametrize("format", FORMATS)
def test_writing_does_not_wait_for_the_last_sentence(format):
    endless = (Sentence((f"w{n}",)) for n in count())
    assert "w1" in "".join(islice(Destination.open(format, None, installed()).pieces(endless), 3))


PIECES = [
    b"",
    b"\t",
    b"\n",
    b"\n\n",
    b" ",
    b",",
    b'"',
    b"#",
    b"((",
    b"))",
    b"{",
    b"[",
    b"]",
    b"-",
    b"0",
    b"\0",
    b"\xff",
]
PIECES += [b"null", b"B-", b"O", b"-DOCSTART-", b"token\tlabel\n", b"<", b"</Sentence>", "²\ufeff".encode()]


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=150)
@given(
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), st.sampled_from(PIECES)), min_size=1, max_size=5),
    task=st.sampled_from(["entities", "tokens"]),
    columns=st.sampled_from([None, None, ("token", "label"), ("_", "label", "token"), ("token",)]),
)
def test_a_mangled_file_gives_sound_entities_or_our_own_error(format, edits, task, columns):
    content = written(toy_corpus(2).sentences(), format).encode()
    for share, length, piece in edits:
        at = int(share * len(content))
        content = content[:at] + piece + content[at + length :]
    with suppress(VoteensError):
        corpus = read_corpus(InputFile(f"a.{format}", content), ReadOptions(task=task, columns=columns), installed())
        for sentence in corpus.sentences():
            assert all(sentence.tokens)
            assert all(0 <= e.token_start < e.token_end <= len(sentence.tokens) for e in sentence.entities)
