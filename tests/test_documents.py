"""Documents with offsets, through `convert`."""

import json
import random

import pytest
from typer.testing import CliRunner

from voteens import Document, InputFile, Mention, MissingTextError, ReadOptions, VoteensError, read_corpus
from voteens.cli import app
from voteens.formats.reading import Reader
from voteens.plugins.registry import Registry

REGISTRY = Registry.discover()
WRITABLE = ["spans", "doccano", "label-studio", "label-studio-predictions", "prodigy", "brat", "spacy-json", "spacy"]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read(text, name="a.json", **options):
    file = InputFile(name, text.encode() if isinstance(text, str) else text)
    reading = Reader(ReadOptions(**options), REGISTRY)
    found = [None if d.abstains else [(e.type, e.text) for e in d.entities] for d in reading.documents(file)]
    return found, " ".join(map(str, reading.notices()))


def convert(*arguments):
    return CliRunner().invoke(app, ["convert", *map(str, arguments)], catch_exceptions=False)


def piece(kind, word, start, end, score=0.5):
    return {"entity_group": kind, "score": score, "word": word, "start": start, "end": end}


def random_documents(trimmed=False):
    rng = random.Random(0)
    for number in range(40):
        text = "".join(rng.choices(["Ama", "la", " ", " ", "\n", "\r\n", "🙂", ".", "पट", "\t", "\u2028"], k=number))
        extents = {tuple(sorted(rng.sample(range(len(text) + 1), 2))) for _ in range(3 * bool(text))}
        extents = {(a, b) for a, b in extents if not trimmed or text[a:b] == text[a:b].strip()}
        ordered = sorted(extents, key=lambda extent: (extent[0], -extent[1]))
        yield Document(text, tuple(Mention(rng.choice("AB"), *extent) for extent in ordered), number).to_dict()


@pytest.mark.parametrize("format", WRITABLE)
def test_a_round_trip_loses_nothing_and_the_format_is_recognised(format, tmp_path):
    if format == "spacy":
        pytest.importorskip("spacy")
    documents = list(random_documents(trimmed=format == "spacy-json"))
    (tmp_path / "in").write_text(lines(*documents))
    convert(tmp_path / "in", "--to", format, "-o", tmp_path / "out")
    back = Reader(ReadOptions(), REGISTRY).documents(tmp_path / "out")
    assert [each.to_dict() for each in back] == documents


def test_spacy_takes_what_is_written_for_it(tmp_path):
    spacy = pytest.importorskip("spacy")
    (tmp_path / "in").write_text(lines(*random_documents()))
    assert "edge spaces" in convert(tmp_path / "in", "--to", "spacy-json", "-o", tmp_path / "out").stderr
    for line, wanted in zip((tmp_path / "out").read_text().split("\n"), random_documents(), strict=False):
        doc = spacy.tokens.Doc(spacy.vocab.Vocab()).from_json(json.loads(line))
        found = [(span.label_, span.text) for span in doc.spans.get("sc", doc.ents)]
        assert doc.text == wanted["text"]
        assert set(found) == {(e["type"], e["text"].strip()) for e in wanted["entities"] if e["text"].strip()}


def test_tokens_are_cut_and_sentences_joined_for_an_entity(tmp_path):
    (tmp_path / "in").write_text(lines({"text": "Patnas won. St. Ann", "label": [[0, 5, "L"], [12, 19, "P"]]}))
    convert(tmp_path / "in", "--to", "jsonl", "-o", tmp_path / "out")
    corpus = read_corpus(tmp_path / "out")
    assert next((kind, corpus.text.tokens[a:b]) for kind, a, b in corpus.entities) == ("L", ("Patna",))
    assert "".join(corpus.text.tokens[corpus.entities.starts[1] : corpus.entities.ends[1]]) == "St.Ann"


@pytest.mark.parametrize(
    ("text", "start", "end", "cause"),
    [("🙂🙂 Puri", 5, 9, "UTF-16"), ("a\r\nb\r\nPuri.", 4, 8, "CR LF as one"), ("a\nb\nPuri..", 6, 10, "two char")],
)
def test_offsets_that_count_something_else_are_mended(text, start, end, cause):
    found, notices = read(
        lines({"text": text, "entities": [{"type": "L", "start": start, "end": end, "text": "Puri"}]})
    )
    assert found == [[("L", "Puri")]]
    assert cause in notices


@pytest.mark.parametrize(
    "record",
    [
        {"text": "a", "label": [[0, 9, "X"]]},
        {"text": "a", "label": [[0, 1]]},
        {"words": 1},
        [1],
        {"text": 1, "label": []},
    ],
)
def test_a_bad_record_is_refused_with_its_line(record):
    with pytest.raises(VoteensError, match=r"a\.json:2: "):
        read(lines({"text": "a", "label": [[0, 1, "X"]]}, record))


def test_pieces_are_made_whole_in_the_text_that_is_given():
    output = lines([piece("P", "Jo", 0, 2, 0.9), piece("O2", "##o", 3, 4)], [], [piece("L", "##uri", 4, 7)])
    texts = [Document(text, file="t") for text in ("JoJo left", "", "No", "In Puri")]
    assert read(output, texts=texts)[0] == [[("P", "JoJo")], [], [("L", "Puri")]]
    with pytest.raises(MissingTextError, match="--text"):
        read(output)
    with pytest.raises(VoteensError, match="3 records"):
        read(output, texts=[*texts, Document("More")])


def test_unaggregated_pieces_are_joined():
    rows = [("B-P", 1, "Mi", 0, 2), ("I-P", 2, "##ra", 2, 4), ("I-P", 3, "Sen", 5, 8), ("B-P", 4, "Raj", 9, 12)]
    items = [dict(zip(("entity", "index", "word", "start", "end"), row, strict=True), score="0.5") for row in rows]
    assert read(lines(items), texts=[Document("Mira Sen Raj")])[0] == [[("P", "Mira Sen"), ("P", "Raj")]]


def test_strings_are_found_as_whole_words():
    found, notices = read(lines({"text": "Ann Lee met Anna and Ann.", "entities": {"P": ["Ann", "Ann Lee", "Bo"]}}))
    assert found == [[("P", "Ann Lee"), ("P", "Ann")]]
    assert "'Bo'" in notices


def test_a_task_with_no_annotation_abstains():
    result = [{"type": "labels", "value": {"start": 0, "end": 1, "labels": ["X"]}}]
    tasks = [{"data": {"text": "a"}, key: [{"result": result}]} for key in ("annotations", "predictions")]
    assert read(json.dumps(tasks, indent=1))[0] == [[("X", "a")], None]


def test_the_output_of_tag_is_a_document_for_each_line():
    entity = {"type": "P", "token_start": 0, "token_end": 1, "confidence": 0.5}
    records = [
        {"text": "Al won.  Al", "tokens": t, "entities": [entity], "line": 1} for t in (["Al", "won", "."], ["Al"])
    ]
    corpus = read_corpus(InputFile("a.jsonl", lines(*records).encode()))
    assert [sentence.tokens for sentence in corpus.sentences()] == [("Al", "won", "."), ("Al",)]
    assert corpus.documents()[0].entities == (Mention("P", 0, 2, "Al", 0.5), Mention("P", 9, 11, "Al", 0.5))


def test_pubtator():
    text = "4|t|Gout.\n4|a|In rats.\n4\t9\t13\trats\tSpecies\t1\n4\tCID\tD1\tD2\n"
    assert read(text, "a.txt") == ([[("Species", "rats")]], "")


def test_webanno_with_stacked_entities_and_a_part_of_a_token():
    rows = [
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=a.type.NamedEntity|identifier|value\n\n\n#Text=🙂 Ghat Mills",
        "1-1\t0-2\t🙂\t_\t_\t\n1-2\t3-7\tGhat\t*[1]|*[2]\tORG[1]|A\\_B[2]\t\n1-3\t8-13\tMills\t*[1]\tORG[1]\t\n",
        "#Text=Patnas\n2-1\t14-20\tPatnas\t_\t_\t\n2-1.1\t14-19\tPatna\t*\tLOC\t\n",
    ]
    assert read("\n".join(rows), "a.tsv")[0] == [[("ORG", "Ghat Mills"), ("A_B", "Ghat"), ("LOC", "Patna")]]


def test_a_discontinuous_brat_entity_is_counted(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"x\r\nleft and right lung")
    (tmp_path / "a.ann").write_text("T1\tPart 3 7;18 22\tleft lung\n")
    (tmp_path / "annotation.conf").write_text("[entities]\n")
    corpus = read_corpus(tmp_path)
    assert corpus.documents()[0].entities[0].text == "left and right lung"
    assert "discontinuous" in str(corpus.notices[0])


def test_parquet_brings_the_names_of_its_labels(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    features = {"ner_tags": {"feature": {"names": ["O", "B-P"], "_type": "ClassLabel"}, "_type": "Sequence"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    table = arrow.table({"id": ["0"], "tokens": [["Al", "won"]], "ner_tags": [[1, 0]]}, metadata=metadata)
    parquet.write_table(table, tmp_path / "data")
    assert list(read_corpus(tmp_path / "data").entities) == [("P", 0, 1)]
