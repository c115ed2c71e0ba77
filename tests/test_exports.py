"""What tools and people really write: each shape is read rightly, or else warned of or refused."""

import json
import random
from unicodedata import normalize

import pytest
from test_documents import lines, piece, read
from typer.testing import CliRunner

import voteens
from voteens import Document, InputFile, ReadOptions, VoteensError, read_corpus
from voteens.cli import app
from voteens.corpus.words import is_inside_a_word

TEXT = "Mira Sen left Puri."
MIRA, PURI = ("P", "Mira Sen"), ("L", "Puri")
REGION = {"start": 0, "end": 8, "text": "Mira Sen", "labels": ["P"]}
ELSEWHERE = {"start": 14, "end": 18, "labels": ["L"]}


def results(*values, **more):
    return [{"result": [{"type": "labels", "to_name": "text", "value": value} | more for value in values]}]


@pytest.mark.parametrize(
    "rest",
    [
        {"entities": [{"text": "Mira Sen", "category": "P", "offset": 0, "length": 8}]},
        {"Entities": [{"BeginOffset": 0, "EndOffset": 8, "Type": "P"}]},
        {"labels": [], "entities": [{"start_pos": 0, "end_pos": 8, "labels": [{"value": "P", "confidence": 1}]}]},
        {"ents": [{"label": "P", "start": 0, "end": 2, "start_char": 0, "end_char": 8}]},
        {"entities": [{"type": "P", "start": 0, "end": 2, "start_char": 0, "end_char": 8}]},
        {"ents": [["Mira Sen", 0, 8, "P"]]},
        {"entities": [["P", 0, 8]]},
        {"entities": [[0, 8, "P", 0.5]]},
        {"entities": [[77, 0, 8, "P"]]},
        {"entities": [{"type": "P", "span": [0, 8]}]},
        {"entities": {"start": [0], "end": [8], "label": ["P"]}},
        {"entities": {"P": [{"start": 0, "end": 8}], "L": []}},
        {"entities": [{"start": 0, "end": 4, "label": "B-P"}, {"start": 5, "end": 8, "label": "I-P"}]},
        {"entities": {"Mira Sen": "P"}},
        {"entities": [{"entity_text": "mira  sen", "entity_type": "P"}]},
        {"entities": [{"text": "Mira Sen", "type": "P", "start": None, "end": None}]},
        {"output": 'Here:\n```json\n{"entities": [{"text": "Mira Sen", "type": "P"}]}\n```'},
        {"label": [[0, 8, "P"]], "ref": None, "auto": [], "Comments": [{"id": 1, "comment": "x"}]},
        {"id": 1, "annotator": 1, "annotation_id": 2, "label": [[0, 8, "P"]]},
    ],
)
@pytest.mark.parametrize("side", [None, "gold", "predicted"])
def test_every_spelling_of_an_entity_is_read(rest, side):
    assert read(lines({"text": TEXT} | rest), side=side) == ([[MIRA]], "")


@pytest.mark.parametrize(
    "whole",
    [
        {"documents": [{"text": TEXT, "entities": [{"start": 0, "end": 8, "label": "P"}]}]},
        {"classes": ["P"], "annotations": [[TEXT, {"entities": [[0, 8, "P"]]}], None]},
        [{"text": TEXT, "id": 1, "any_name": [REGION], "annotator": 1}],
        results(REGION)[0] | {"task": {"id": 1, "data": {"text": TEXT}}},
        [
            {
                "data": {"text": TEXT},
                "annotations": results({"start": 0, "end": 8, "taxonomy": [["X", "P"]]}, type="taxonomy"),
            }
        ],
    ],
)
def test_every_kind_of_export_is_read(whole):
    assert read(json.dumps(whole, indent=1)) == ([[MIRA]], "")


def test_a_minimal_label_studio_task_with_no_entity_has_no_key_for_them():
    tasks = [{"text": TEXT, "id": 1, "annotator": 1, "annotation_id": 1} | each for each in ({}, {"label": [REGION]})]
    assert read(json.dumps(tasks))[0] == [[], [MIRA]]


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [("entities", "predictions"), ("gold", "predicted"), ("true", "spans"), ("label", "bert_pred")],
)
def test_each_side_of_a_document_gets_its_own_entities(gold, predicted, tmp_path):
    text = lines({"text": TEXT, predicted: [[14, 18, "L"]], gold: [[0, 8, "P"]]})
    assert [read(text, side=side) for side in ("gold", "predicted")] == [([[MIRA]], ""), ([[PURI]], "")]
    assert "two keys" in read(text)[1]
    (tmp_path / "a.jsonl").write_text(text)
    assert json.loads(CliRunner().invoke(app, ["score", str(tmp_path / "a.jsonl"), "--json"]).stdout)["f1"] == 0


def test_a_tagger_that_found_nothing_is_not_scored_on_the_gold_beside_it():
    assert read(lines({"text": TEXT, "entities": [[0, 8, "P"]], "predicted": []}), side="predicted") == ([[]], "")
    entity = [{"type": "P", "token_start": 0, "token_end": 1}]
    tokens = lines(*({"tokens": ["Al"], "entities": entity, "predicted": each} for each in (entity, [])))
    assert read(tokens, side="predicted") == ([[("P", "Al")], []], "")


def test_a_second_list_under_a_taggers_name_is_refused_with_an_option_that_works():
    text = lines({"text": TEXT, "label": [[0, 8, "P"]], "bert": [[14, 18, "L"]]})
    with pytest.raises(VoteensError, match=r"a\.json:1: .* as text,bert"):
        read(text, side="predicted")
    assert read(text, side="predicted", columns=("text", "bert"))[0] == [[PURI]]
    assert read(lines({"body": TEXT, "who": [[0, 8, "P"]]}), columns=("body", "who"))[0] == [[MIRA]]


def test_a_label_studio_output_is_its_predictions():
    text = lines({"data": {"text": TEXT}, "annotations": results(REGION), "predictions": results(ELSEWHERE)})
    assert [read(text, side=side)[0] for side in ("gold", "predicted")] == [[[MIRA]], [[PURI]]]
    assert read(text, side="predicted", columns=("text", "annotations"))[0] == [[MIRA]]


@pytest.mark.parametrize("entity", [{"type": "P", "start": 0, "end": 8}, {"label": "P", "text": "Mira Sen"}])
def test_a_record_that_a_tagger_failed_on_is_an_abstention_in_an_output_alone(entity):
    text = lines({"text": TEXT, "entities": [entity]}, {"text": "More", "error": "timeout"})
    assert read(text, side="predicted")[0] == [[MIRA], None]
    with pytest.raises(VoteensError, match=r"a\.json:2"):
        read(text, side="gold")


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ({"text": "🙂🙂 Mira left now", "label": [[5, 9, "P"]]}, "UTF-16"),
        ({"text": "a\r\nb\r\nMira left", "label": [[4, 8, "P"]]}, "CR LF"),
        ({"text": "Dearest Mira of Puri", "label": [[1, 2, "P"], [3, 4, "L"]]}, "counted tokens"),
        ({"text": "Puri, Puri", "entities": [["Puri", "P"], ["Puri", "L"]]}, "several types"),
        ({"text": TEXT, "spans": [], "answer": "accept", "_view_id": "ner"}, "yes or no"),
    ],
)
def test_what_is_probably_not_meant_is_warned_of(record, words):
    assert words in read(lines(record))[1]


def test_label_studio_entities_stay_in_their_own_text():
    result = (
        results(REGION)[0]["result"] + results({"start": 0, "end": 4, "labels": ["L"]}, to_name="title")[0]["result"]
    )
    found, notices = read(lines({"data": {"title": "Puri", "text": TEXT}, "annotations": [{"result": result}]}))
    assert (found, "several texts" in notices) == ([[MIRA]], True)
    with pytest.raises(VoteensError, match="address"):
        read(lines({"data": {"text": "/data/upload/1/story.txt"}, "annotations": results(ELSEWHERE)}))


def test_webanno_passes_over_parts_of_speech_and_allows_a_document_with_no_entities():
    head = "#FORMAT=WebAnno TSV 3.3\n#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n"
    row = "\n\n#Text=Puri\n1-1\t0-4\tPuri\tNNP\t"
    assert read(f"{head}#T_SP=custom.Span|label\n{row}L\n", "a.tsv") == ([[PURI]], "")
    found, notices = read(f"{head}{row}\n", "a.tsv")
    assert (found, "no layer" in notices) == ([[]], True)


@pytest.mark.parametrize(
    ("name", "text", "output", "wanted"),
    [
        ("a.txt", f"{TEXT}\nPuri.\n", [[piece("P", "Mi", 0, 2)], [piece("L", "Pu", 0, 2)]], [["Mira"], ["Puri"]]),
        ("a.txt", "Mira\nin Puri\n", [[piece("P", "Mira", 0, 4), piece("L", "Puri", 8, 12)]], [["Mira", "Puri"]]),
        ("a.conll", "in\tO\nPuri\tO\n\nNo\tO\n", [[piece("L", "Puri", 3, 7)], []], [["Puri"], []]),
        ("a.jsonl", lines({"text": "in Puri"}), [[piece("L", "Puri", 3, 7)]], [["Puri"]]),
    ],
)
def test_the_text_option_takes_lines_one_whole_text_or_a_corpus(name, text, output, wanted, tmp_path):
    (tmp_path / name).write_text(text)
    done = CliRunner().invoke(app, ["convert", "-", "--to", "spans", "--text", str(tmp_path / name)], lines(*output))
    assert [[each["text"] for each in json.loads(line)["entities"]] for line in done.stdout.splitlines()] == wanted


def test_strings_are_found_where_a_plain_search_finds_whole_words():
    rng = random.Random(0)
    for _ in range(200):
        text = " ".join(rng.choices(["a", "ab", "b", "कम", "कमी"], k=12))
        string = " ".join(rng.choices(["a", "b", "कम"], k=rng.randint(1, 2)))
        wanted, reach = [], 0
        for at in range(len(text)):
            edges = at, at + len(string)
            if at >= reach and text.startswith(string, at) and not any(is_inside_a_word(text, x) for x in edges):
                wanted.append(edges)
                reach = edges[1]
        assert [(each.start, each.end) for each in Document(text).with_strings([("X", string)])[0].entities] == wanted
    assert Document("O’Neil-Roy").with_strings([("X", "O'Neil - Roy")])[0].entities[0].end == 10


@pytest.mark.parametrize(
    "text",
    [
        "Mira\tB.P\nSen\tI.P\nleft\tO\n",
        "Mira\tBP\nSen\tEP\nleft\tO\n",
        "Mira\tB-P/0.93\nSen\tI-P/0.5\nleft\tO/1.0\n",
        "Mira\tP\tNNP\nSen\tP\tNNP\nleft\tO\tVBD\n",
        "१\tMira\tB-P\n२\tSen\tI-P\n३\tleft\tO\n",
        "TOKEN\tNE-COARSE\tMISC\nMira\tB-P\t_\nSen\tI-P\t_\nleft\tO\t_\n",
    ],
)
def test_columns_as_other_tools_write_them(text):
    corpus = read_corpus(InputFile("a.tsv", text.encode()))
    assert (corpus.text.tokens, list(corpus.entities)) == (("Mira", "Sen", "left"), [("P", 0, 2)])


@pytest.mark.parametrize(
    "text",
    ["Mira\t(P*\nSen\t*)\n", "Mira\tB-P+B-L\n", "Mira/P left/O\n", 'Mira\t[{"start":0}]\n', 'Mira\t[[0,4,"P"]]\n'],
)
def test_other_notations_are_not_taken_for_types(text):
    with pytest.raises(VoteensError, match=r"a\.txt:1: "):
        read_corpus(InputFile("a.txt", text.encode()))


def test_parts_of_speech_are_scored_across_different_tokens():
    options = ReadOptions(task="tokens")
    gold, output = (
        read_corpus(InputFile("a.tsv", text), options)
        for text in (b"New\tN\nYork\tN\ncannot\tV\n", b"New York\tN\ncan\tV\nnot\tR\n")
    )
    assert voteens.score(gold, output, options=options, on_notice=lambda _: None).f1 == 100


@pytest.mark.parametrize(("form", "counted"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_offsets_that_count_another_unicode_form_are_mended_and_the_cause_is_named(form, counted):
    text, name = "Déjà vu, Straße: Émile Doré 서울", "Émile Doré"
    start, length = normalize(counted, text).index(normalize(counted, name)), len(normalize(counted, name))
    entity = {"type": "P", "start": start, "end": start + length, "text": normalize(counted, name)}
    found, notices = read(lines({"text": normalize(form, text), "entities": [entity]}))
    assert (found, counted in notices) == ([[("P", normalize(form, name))]], True)


@pytest.mark.parametrize("number", [float, str])
def test_a_pieces_offsets_may_have_been_through_a_data_frame(number):
    assert read(lines({"text": TEXT, "entities": [piece("L", "Pu", number(14), number(16))]})) == ([[PURI]], "")


def test_a_webanno_annotation_of_no_width_is_left_out():
    rows = "1-1\t0-4\tPuri\tL\t\n1-1.1\t4-4\t\tP\t\n"
    found, notices = read(f"#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Span|label\n\n\n#Text=Puri\n{rows}", "a.tsv")
    assert (found, "left out" in notices) == ([[PURI]], True)


@pytest.mark.parametrize(("form", "warns"), [("NFC", False), ("NFD", True)])
def test_a_webanno_token_that_is_not_at_its_offsets_is_warned_of(form, warns):
    rows = "#Text=😀 a_b\n1-1\t0-2\t😀\t_\t\n1-2\t3-6\ta\\_b\t_\t\n\n#Text=Köln\n2-1\t7-11\tKöln\tL\t\n"
    _, notices = read(normalize(form, f"#FORMAT=WebAnno TSV 3.3\n#T_SP=custom.Span|label\n\n\n{rows}"), "a.tsv")
    assert ("not at its offsets" in notices) == warns


def checked(*arguments):
    return " ".join(CliRunner().invoke(app, ["check", *map(str, arguments)], catch_exceptions=False).stdout.split())


def test_check_counts_what_is_unlabelled_and_what_tokens_cannot_hold(tmp_path):
    labels = [[0, 8, "P"]], [[14, 17, "P"]], [[14, 23, "P"]], None
    (tmp_path / "a.jsonl").write_text(lines(*({"text": f"{TEXT} She ran.", "label": each} for each in labels)))
    said = checked(tmp_path / "a.jsonl")
    assert "a.jsonl:2: the cutting cannot express 2 of the 3 entities of corpus" in said
    assert "a.jsonl:4: 2 sentences are not labelled" in said


def test_check_takes_the_text_of_an_output_that_has_none(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.jsonl").write_text(lines([piece("L", "Pu", 14, 16)]))
    assert "Tokens 5 Entities 1 L 1" in checked(tmp_path / "a.jsonl", "--text", tmp_path / "a.txt")


@pytest.mark.parametrize("header", ["sentence,token", "id,word"])
@pytest.mark.parametrize("task", ["entities", "tokens"])
def test_the_words_of_a_table_with_no_labels_are_not_taken_for_them(header, task):
    with pytest.raises(VoteensError, match="no column is named as holding"):
        read_corpus(InputFile("a.csv", f"{header}\n1,Mira\n1,left\n".encode()), ReadOptions(task=task))
