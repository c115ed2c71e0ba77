"""Documents are read as their files prove them to be, and refused where nothing tells."""

import json
from itertools import pairwise

import pytest
from test_documents import convert, lines, piece

from voteens import Document, InputFile, ReadOptions, VoteensError, read_corpus

TWICE = "Orly flew to Orly."
SECOND = [("L", 13, 17)]


def corpus_of(*records, **options):
    return read_corpus(InputFile("a.jsonl", lines(*records).encode()), ReadOptions(**options))


def places(*records, **options):
    documents = corpus_of(*records, **options).documents()
    return [None if d.abstains else [(e.type, e.start, e.end) for e in d.entities] for d in documents]


def words(*records, **options):
    return [each.text for document in corpus_of(*records, **options).documents() for each in document.entities]


@pytest.mark.parametrize(
    "entity",
    [
        {"pos": [13, 17]},
        {"from": 13, "to": 16},
        {"where": {"first": 13, "size": 4}},
        {"char_range": "13:17"},
        {"startsAt": 13, "id": 0, "count": 2},
        {"char_interval": {"start_pos": 13, "end_pos": 17}, "token_interval": {"start_index": 3}},
        {"mentions": [{"text": {"content": "Orly", "beginOffset": 13}, "type": "PROPER"}]},
        {"matches": [{"offset": 13, "length": 4}]},
        {"start": 9, "end": 14},
        {"start": 40, "end": 44},
        {"start": 10, "end": 12},
    ],
)
def test_offsets_choose_among_the_places_of_a_string_whatever_their_key(entity):
    assert places({"text": TWICE, "entities": [{"text": "Orly", "type": "L"} | entity]}) == [SECOND]


@pytest.mark.parametrize(("key", "value"), [("tok", [3, 4]), ("word_index", 3), ("at", {"a": 3, "b": 4})])
def test_numbers_that_may_be_offsets_and_miss_the_string_are_refused(key, value):
    with pytest.raises(VoteensError, match=rf"a\.jsonl:1: .*'{key}'"):
        places({"text": TWICE, "entities": [{"text": "Orly", "type": "L", key: value}]})


@pytest.mark.parametrize("rest", [{"year": 1961}, {"entity_id": 0, "count": 2, "score": 1}, {"pos": "PROPN"}])
def test_other_numbers_leave_a_string_bare(rest):
    assert words({"text": TWICE, "entities": [{"text": "Orly", "type": "L"} | rest]}) == ["Orly", "Orly"]


@pytest.mark.parametrize(
    "record",
    [
        {"text": TWICE, "label": [[13, 17, "L", "Orly"]]},
        {"text": TWICE, "label": [[13, 17, "Orly", "L"]]},
        {"text": TWICE, "ents": [["L", "Orly", 13, 17]]},
        {"content": TWICE, "annotation": [{"label": ["L"], "points": [{"start": 13, "end": 16}]}]},
    ],
)
def test_rows_and_points(record):
    assert places(record) == [SECOND]


def test_a_short_form_of_the_stated_name_keeps_its_offsets():
    entity = {"type": "P", "text": "Ada Roy", "start": 13, "end": 16}
    assert places({"text": "Ada Roy ran. Roy won.", "entities": [entity]}) == [[("P", 13, 16)]]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("지영이 대구에서는 살았다", "대구"),
        ("BTS가 왔다", "BTS"),
        ("అతను గుంటూరులో ఉన్నాడు", "గుంటూరు"),
        ("అతను వరంగల్\u200cకు వెళ్ళాడు", "వరంగల్"),
        ("அவர் மதுரையில் இருக்கிறார்", "மதுரை"),
        ("সে খুলনার মেয়ে", "খুলনা"),
        ("زار دمشق وبيروت", "بيروت"),
        ("يعيش بالرباط", "الرباط"),
        ("הוא גר בחיפה", "חיפה"),
    ],
)
def test_a_name_beside_a_particle_is_found_and_is_not_widened(text, name):
    start = text.index(name)
    for entities in ({"L": [name]}, [piece("L", name, start, start + len(name))]):
        assert places({"text": text, "entities": entities}) == [[("L", start, start + len(name))]]


@pytest.mark.parametrize(
    ("text", "part"), [("대구탕 먹자", "대구"), ("గుంటూరులో", "గుం"), ("रामपुर", "राम"), ("عمران", "ران")]
)
def test_a_part_of_another_word_is_no_name(text, part):
    assert Document(text).with_strings([("X", part)])[1] == [part]


@pytest.mark.parametrize(
    ("text", "cuts", "whole"), [("김지영은 왔다", [0, 1, 3], "김지영"), ("గుంటూరు జిల్లా", [0, 3], "గుంటూరు")]
)
def test_pieces_of_such_a_name_are_still_made_whole(text, cuts, whole):
    pieces = [piece("X", text[start:end], start, end) for start, end in pairwise(cuts)]
    assert words({"text": text, "entities": pieces}) == [whole]


@pytest.mark.parametrize(
    ("text", "string", "found"),
    [
        ("WHO knows who", "WHO", ["WHO"]),
        ("they told us", "US", []),
        ("SHELL sold a shell", "Shell", ["SHELL"]),
        ("off to puri", "Puri", ["puri"]),
    ],
)
def test_another_case_does_not_make_a_common_word_a_name(text, string, found):
    assert [each.text for each in Document(text).with_strings([("X", string)])[0].entities] == found


@pytest.mark.parametrize(("given", "found"), [("PLP", "PLP"), ("PL", "PPP"), ("L", "LLL")])
def test_a_string_that_is_listed_once_for_each_place_has_its_types_in_order(given, found):
    document, _ = Document("Orly, Orly, Orly").with_strings((kind, "Orly") for kind in given)
    assert "".join(each.type for each in document.entities) == found


@pytest.mark.parametrize("labels", [("B-P", "M-P", "E-P"), ("P-B", "P-I", "P-I"), ("B_P", "I_P", "I_P")])
def test_a_pipelines_marks_are_no_types(labels):
    rows = zip(labels, ("Ada", "May", "Roy"), (0, 4, 8), strict=True)
    items = [{"entity": label, "word": word, "score": 1, "start": at, "end": at + 3} for label, word, at in rows]
    assert places({"text": "Ada May Roy", "entities": items}) == [[("P", 0, 11)]]


def test_a_pipelines_numbered_labels_need_names():
    record = {"text": "Ada ran", "entities": [piece("LABEL_1", "Ada", 0, 3), piece("LABEL_0", "ran", 4, 7)]}
    with pytest.raises(VoteensError, match="--label-names"):
        places(record)
    assert places(record, label_names=("O", "B-P")) == [[("P", 0, 3)]]


UNCLEAR = {"text": "🎉他到上海市了", "label": [[4, 6, "L"]]}


@pytest.mark.parametrize(
    ("others", "options", "name"),
    [
        ([], {"offset_unit": "utf-16"}, "上海"),
        ([], {"offset_unit": "code-points"}, "海市"),
        ([], {"format": "doccano-code-points"}, "海市"),
        ([{"text": "🎉上海", "label": [[2, 4, "L"]]}], {}, "上海"),
        ([{"text": "🎉上海", "label": [[1, 3, "L"]]}], {}, "海市"),
        ([{"text": "🎉 to Puri now", "label": [[6, 10, "L"]]}], {}, "上海"),
        ([{"text": "🎉 to Puri now", "label": [[5, 9, "L"]], "Comments": []}], {}, "海市"),
        ([UNCLEAR | {"Comments": []}], {}, "上海"),
    ],
)
def test_doccanos_unit_is_what_the_whole_file_shows(others, options, name):
    assert words(UNCLEAR, *others, **options)[0] == name


def test_doccanos_unit_is_asked_for_only_where_it_matters():
    with pytest.raises(VoteensError, match=r"a\.jsonl:2: .*'上海'.*'海市'.*--offset-unit"):
        words({"text": "上海", "label": []}, UNCLEAR)
    assert words({"text": "他到上海🎉", "label": [[2, 4, "L"]]}) == ["上海"]


@pytest.mark.parametrize(
    ("format", "codec", "width"), [("doccano", "utf-16-le", 2), ("doccano-code-points", "utf-32-le", 4)]
)
def test_doccano_is_written_in_either_unit_and_reads_back(format, codec, width, tmp_path):
    (tmp_path / "in").write_text(lines({"text": UNCLEAR["text"], "entities": [{"type": "L", "start": 3, "end": 5}]}))
    record = json.loads(convert(tmp_path / "in", "--to", format).stdout)
    [(start, end, _)] = record["label"]
    assert record["text"].encode(codec)[width * start : width * end].decode(codec) == "上海"
    assert words(record) == ["上海"]


def region(start):
    return {"start": start, "end": start + 4, "labels": ["L"]}


def test_rows_of_label_studios_json_min_are_gathered_into_tasks():
    rows = [
        {"id": 1, "text": TWICE, "annotator": 7, "annotation_id": 1, "lead_time": 2.5, "ner": [region(0)]},
        {"id": 1, "text": TWICE, "annotator": 8, "annotation_id": 2, "lead_time": 1.5, "ner": [region(13)]},
        {"id": 2, "text": TWICE, "annotator": 8, "annotation_id": 3},
        {"id": 3, "text": TWICE, "annotator": None, "annotation_id": None},
    ]
    assert places(*rows) == [SECOND, [], None]
    documents = corpus_of(*rows).documents()
    assert [each.annotator for each in documents] == ["8", "8", None]
    assert documents[0].fields == {"result_names": {"from_name": "ner", "to_name": "text"}}
    assert [each.id for each in corpus_of(*rows, needs_labels=False).documents()] == [1, 2, 3]


def answer(start, **rest):
    return {"text": TWICE, "spans": [{"start": start, "end": start + 4, "label": "L"}], "answer": "accept"} | rest


def test_prodigys_answers_to_one_task_are_one_document():
    first, last = (answer(start, _input_hash=5, _annotator_id=who) for start, who in ((0, "ada"), (13, "bo")))
    corpus = corpus_of(first, answer(0), last, answer(0))
    assert [(each.annotator, each.entities[0].start) for each in corpus.documents()] == [
        ("bo", 13),
        (None, 0),
        (None, 0),
    ]
    assert "several annotations" in str(corpus.notices)
    assert places(*(each | {"_view_id": "ner"} for each in (first, last))) == [[("L", 0, 4), *SECOND]]


def test_a_doc_with_missing_labels_is_not_labelled(tmp_path):
    spacy = pytest.importorskip("spacy")
    vocab = spacy.vocab.Vocab()
    docs = [spacy.tokens.Doc(vocab, words=["Orly", "won"], ents=["B-L", last]) for last in ("O", None)]
    spacy.tokens.DocBin(docs=docs).to_disk(tmp_path / "a.spacy")
    assert [each.abstains for each in read_corpus(tmp_path / "a.spacy").documents()] == [False, True]


@pytest.mark.parametrize(
    "format", ["doccano", "label-studio", "label-studio-predictions", "prodigy", "spacy-json", "spacy"]
)
def test_the_id_and_other_fields_come_back(format, tmp_path):
    if format == "spacy":
        pytest.importorskip("spacy")
    fields = {"meta": {"pages": [1, 2]}, "source": "wire", "data": {"year": 1961}}
    (tmp_path / "in").write_text(lines(answer(0, id="a", _input_hash=5, _timestamp=6, **fields)))
    convert(tmp_path / "in", "--to", format, "-o", tmp_path / "out")
    [document] = read_corpus(tmp_path / "out").documents()
    assert (document.id, document.fields, len(document.entities)) == ("a", fields, 1)


def test_a_label_studio_task_keeps_its_data_and_the_key_of_its_text(tmp_path):
    result = {"to_name": "story", "value": region(13) | {"text": "Orly"}}
    tasks = [
        {"id": at, "data": {"title": "Flights", "body": TWICE}, "meta": {"batch": 2}, "annotations": [{"result": own}]}
        for at, own in enumerate([[], [result]])
    ]
    (tmp_path / "in").write_text(json.dumps(tasks))
    written = json.loads(convert(tmp_path / "in", "--to", "label-studio").stdout)
    assert [each | {"annotations": 0} for each in written] == [each | {"annotations": 0} for each in tasks]
    assert places(*written) == [[], SECOND]
    [title] = corpus_of(tasks[0], needs_labels=False, text_column="title").documents()
    assert (title.id, title.text, title.fields["body"]) == (0, "Flights", TWICE)


def test_gliners_training_data_counts_tokens_and_includes_the_last(tmp_path):
    records = [{"id": 3, "tokenized_text": ["Orly", "Sud", "shut"], "ner": [[0, 1, "F"], [0, 0, "L"]]}]
    (tmp_path / "in").write_text(json.dumps(records))
    assert list(read_corpus(tmp_path / "in").entities) == [("F", 0, 2), ("L", 0, 1)]
    assert json.loads(convert(tmp_path / "in", "--to", "gliner").stdout) == records
    with pytest.raises(VoteensError, match=r"a\.jsonl:1: .* from 0 to 2"):
        corpus_of(records[0] | {"ner": [[2, 3, "L"]]})


def test_webanno_text_with_javas_escapes():
    rows = '#Text=\\uD83C\\uDF89 \\"Z\\u00FCrich\n1-1\t0-2\t🎉\t_\t\n1-2\t3-4\t"\t_\t\n1-3\t4-10\tZürich\tL\t\n'
    corpus = read_corpus(InputFile("a.tsv", f"#FORMAT=WebAnno TSV 3.2\n#T_SP=custom.Span|label\n\n\n{rows}".encode()))
    [document] = corpus.documents()
    assert (document.text, document.entities[0].text, corpus.notices) == ('🎉 "Zürich', "Zürich", ())


def test_brat_words_may_run_over_lines_and_each_entity_has_its_own_line(tmp_path):
    (tmp_path / "a.txt").write_text("Ada of Elm\n\nRow Two\nEast left Orly.")
    (tmp_path / "a.ann").write_text("T1\tP 0 3\tAda\nT2\tL 7 24\tElm\n\nRow Two\nEast\nT3\tL 30 34\tOrly\n")
    corpus = read_corpus(tmp_path)
    assert [each.text for each in corpus.documents()[0].entities] == ["Ada", "Elm\n\nRow Two\nEast", "Orly"]
    assert [corpus.place(start).rpartition(":")[2] for start in corpus.entities.starts] == ["1", "2", "6"]
    assert not corpus.notices


def test_a_text_with_no_annotations_can_be_tagged_and_cannot_be_learnt_from(tmp_path):
    for name, content in {"a.txt": "Ada ran.", "a.ann": "T1\tP 0 3\tAda\n", "b.txt": "Bo\r\nran."}.items():
        (tmp_path / name).write_bytes(content.encode())
    documents = read_corpus(tmp_path, ReadOptions(needs_labels=False)).documents()
    assert [(each.id, each.text) for each in documents] == [("a", "Ada ran."), ("b", "Bo\r\nran.")]
    for given in (tmp_path, sorted(tmp_path.glob("*.txt"))):
        with pytest.raises(VoteensError, match=r"b\.txt:1: it has no \.ann"):
            read_corpus(given)
