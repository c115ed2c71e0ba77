import json

import attrs
import pytest

import voteens
from support import ROOT, label_lists, toy_corpus, write_columns
from voteens import Corpus, Document, Entity, LabelSet, Mention, Sentence, VoteensError
from voteens_loop import merge, review

WRONG = Sentence(("the", "dr", "zalaji", "near", "zulupur", "."), (Entity("ORG", 1, 3),))
RIGHT = Sentence(WRONG.tokens, (Entity("PER", 2, 3), Entity("LOC", 4, 5)))
FIX = {"text": "the dr zalaji near zulupur .", "label": [[7, 13, "PER"], [19, 26, "LOC"]]}
FIRST_COPY = {"split": "train", "sentence": 20}


def corpus_with(*middle):
    others = list(toy_corpus(40).sentences())
    return Corpus.from_sentences([*others[:20], *middle, *others[20:]])


def exported(folder, *records):
    (path := folder / "export.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def columns(row, scheme="bio", end="\n", opening="", encoding="utf-8"):
    def write(corpus, path):
        label_set = LabelSet(corpus.entities.types, scheme)
        labels = iter(label_set.encode(corpus.entities, corpus.text.offsets))
        blocks = [
            "".join(row.format(each, label_set.names[next(labels)]) + end for each in tokens)
            for tokens in corpus.text.sentences()
        ]
        path.write_bytes((opening + end.join(blocks)).encode(encoding))

    return write


def tags(corpus, path):
    rows = enumerate(zip(corpus.text.sentences(), label_lists(corpus.entities, corpus.text), strict=True))
    records = [
        {"n": at, "ner_tags": labels, "tokens": tokens, "pos": ["X"] * len(tokens)} for at, (tokens, labels) in rows
    ]
    path.write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in records))


def written_as(format):
    return lambda corpus, path: voteens.write_corpus(corpus, path, format)


def long_documents(corpus, path):
    documents, text, entities = [], "", []
    for number, each in enumerate(corpus.documents()):
        entities += [Mention(m.type, len(text) + m.start, len(text) + m.end) for m in each.entities]
        text += f"{each.text}\n\n"
        if number % 8 == 7 or number == corpus.text.sentence_count - 1:
            documents.append(Document(text, tuple(entities), len(documents)))
            text, entities = "", []
    voteens.write_corpus(documents, path, "spans")


FILES = {
    "as Windows saves it": ("t.txt", columns("{}\tNN\t{} ", end="\r\n", opening="\ufeff# a note\r\n"), ""),
    "BIOES in UTF-16": ("t.txt", columns("{} {}", "bioes", encoding="utf-16"), 'encoding = "utf-16"'),
    "IOB1, labels first": ("t.txt", columns("{1}\t{0}\tx", "iob1"), 'columns = ["label", "token", "_"]'),
    "a spreadsheet": ("t.csv", columns('"{}","{}"', opening="word,tag\n"), ""),
    "lists of tags": ("t.jsonl", tags, ""),
    "long documents": ("t.jsonl", long_documents, ""),
    **{name: ("t.json", written_as(name), "") for name in ("jsonl", "doccano", "prodigy")},
}


@pytest.mark.parametrize(("name", "write", "settings"), FILES.values(), ids=FILES)
def test_the_copy_is_byte_for_byte_the_corpus_as_it_should_have_been(tmp_path, train, name, write, settings):
    write(corpus_with(WRONG), tmp_path / name)
    write(corpus_with(RIGHT), tmp_path / "wanted")
    before = (tmp_path / name).read_bytes()
    merged = merge(
        train(tmp_path, f'train = "{name}"\n{settings}', "").folder, exported(tmp_path, FIX), tmp_path / "new"
    )
    assert (tmp_path / "new" / name).read_bytes() == (tmp_path / "wanted").read_bytes()
    assert (tmp_path / name).read_bytes() == before
    assert (merged.matched, merged.changed, merged.added, merged.removed) == (1, 1, 2, 1)


def test_corrections_go_back_under_the_corpuss_own_types_and_keep_those_that_the_run_drops(tmp_path, train):
    dropped = Entity("NOTE", 0, 1)
    write_columns(tmp_path / "train.conll", corpus_with(attrs.evolve(WRONG, entities=(dropped, *WRONG.entities))))
    run = train(tmp_path, 'train = "train.conll"\nmap = { PER = "person", NOTE = "O" }', "")
    merge(run, exported(tmp_path, FIX | {"label": [[7, 13, "person"], [19, 26, "LOC"]]}), tmp_path / "new")
    wanted = write_columns(tmp_path / "wanted", corpus_with(attrs.evolve(RIGHT, entities=(dropped, *RIGHT.entities))))
    assert (tmp_path / "new/train.conll").read_bytes() == wanted.read_bytes()


def test_a_run_folder_keeps_the_ids_of_sentences(tmp_path, train):
    sentences = [attrs.evolve(each, id=f"s{at}") for at, each in enumerate(corpus_with().sentences())]
    voteens.write_corpus(Corpus.from_sentences(sentences), tmp_path / "t.jsonl", "jsonl")
    splits = voteens.open_run(train(tmp_path, 'train = "t.jsonl"', "").folder).splits
    found = {each.id: each.tokens for corpus in splits.values() for each in corpus.sentences()}
    assert found == {each.id: each.tokens for each in sentences}


def test_a_doccano_corpus_is_mended_rightly_after_an_emoji(tmp_path, train):
    def write(sentence, path):
        moved = [
            attrs.evolve(each, token_start=each.token_start + 1, token_end=each.token_end + 1)
            for each in sentence.entities
        ]
        voteens.write_corpus(corpus_with(Sentence(("😀", *sentence.tokens), tuple(moved))), path, "doccano")
        return [each.entities for each in voteens.read_documents(path)]

    write(WRONG, tmp_path / "t.jsonl")
    fix = {"text": f"😀 {FIX['text']}", "label": [[start + 3, end + 3, kind] for start, end, kind in FIX["label"]]}
    run = train(tmp_path, 'train = "t.jsonl"', "")
    [copy] = merge(run, exported(tmp_path, fix), tmp_path / "new", on_notice=lambda _: None).files
    assert [each.entities for each in voteens.read_documents(copy)] == write(RIGHT, tmp_path / "wanted")


def test_the_tokens_task_is_mended_too(tmp_path, train):
    rows = "".join(f"w{at}\tNOUN\nruns\t{'NOUN' if at == 7 else 'VERB'}\n\n" for at in range(30))
    (tmp_path / "train.conll").write_text(rows)
    run = train(tmp_path, 'train = "train.conll"\ntask = "tokens"', "[tuning]\nfolds = 2")
    fixed = [each.to_dict() | {"entities": each.to_dict()["suggested"]} for each in review(run, top=1)]
    merge(run, exported(tmp_path, *fixed), tmp_path / "new")
    assert (tmp_path / "new/train.conll").read_text() == rows.replace("runs\tNOUN", "runs\tVERB")


@pytest.fixture(scope="module")
def run(tmp_path_factory, train):
    """Its corpus has the wrong sentence twice, a right copy between them, and a slip that reading repairs."""
    folder = tmp_path_factory.mktemp("copies")
    path = write_columns(folder / "train.conll", corpus_with(WRONG, RIGHT, WRONG))
    path.write_text(path.read_text().replace("\tB-LOC", "\t-LOC", 1))
    write_columns(folder / "test.conll", toy_corpus(5, seed=1))
    return train(folder, 'train = "train.conll"\ndev = 0.0\ntest = "test.conll"')


@pytest.mark.parametrize("format", ["jsonl", "doccano", "label-studio", "prodigy"])
def test_an_export_that_nobody_touched_changes_nothing(run, tmp_path, format, command):
    assert command("review", run.folder, "--to", format, "--output", tmp_path / "export").returncode == 0
    merged = merge(run, tmp_path / "export", tmp_path / "new")
    assert (merged.matched, merged.changed) == (len(review(run)), 0)
    for name in ("train.conll", "test.conll"):
        assert (tmp_path / "new" / name).read_bytes() == (run.folder.parent / name).read_bytes()


def test_only_the_copy_at_the_records_place_is_changed(run, tmp_path, command):
    corpus = run.splits["train"]
    export = exported(tmp_path, FIX | {"place": corpus.place(corpus.text.offsets[22])})
    done = command("review", run.folder, "--merge", export, "--output", tmp_path / "new")
    assert "Changed 1 of the 1 sentences" in done.stdout
    assert list(voteens.read_corpus(tmp_path / "new/train.conll").sentences())[20:23] == [WRONG, RIGHT, RIGHT]
    assert "\t-LOC" in (tmp_path / "new/train.conll").read_text()


@pytest.mark.parametrize("form", ["folder", "glob", "array", "documents", "corpus"])
def test_an_export_may_come_in_any_form(run, tmp_path, form):
    corpus = run.splits["train"]
    record = FIX | {"place": corpus.place(corpus.text.offsets[22])}
    (folder := tmp_path / "exports").mkdir()
    (path := folder / "a.json").write_text(json.dumps([record], indent=1))
    forms = {"folder": folder, "glob": f"{folder}/*.json", "array": path}
    forms |= {"documents": voteens.read_documents(path), "corpus": voteens.read_corpus(path)}
    merge(run, forms[form], tmp_path / "new")
    assert list(voteens.read_corpus(tmp_path / "new/train.conll").sentences())[20:23] == [WRONG, RIGHT, RIGHT]


def test_an_export_is_read_by_the_reading_options(run, tmp_path, command):
    (tmp_path / "export").write_text(
        json.dumps(FIX | {"note": "vérifié"} | FIRST_COPY, ensure_ascii=False), encoding="latin-1"
    )
    done = command(
        "review", run.folder, "--merge", tmp_path / "export", "--encoding", "latin-1", "-o", tmp_path / "new"
    )
    assert "Changed 1 of the 1 sentences" in done.stdout, done.stderr


@pytest.mark.parametrize("format", ["doccano", "label-studio", "prodigy", "spans"])
def test_a_tool_gets_each_findings_place_and_advice(run, tmp_path, format, command):
    assert not command("review", run.folder, "--to", format, "--output", tmp_path / "export").stderr
    notes = [(each.fields["place"], each.fields["advice"]) for each in voteens.read_documents(tmp_path / "export")]
    assert notes == [(f"{each.file}:{each.line}", each.advice) for each in review(run)]


def test_label_studio_gets_the_labels_as_annotations_and_the_fix_as_a_prediction(run, command):
    [task], [finding] = (
        json.loads(command("review", run.folder, "--top", 1, "--to", "label-studio").stdout),
        review(run, top=1),
    )
    for key, document in (("annotations", finding.document), ("predictions", finding.suggested_document)):
        found = [(each["value"]["text"], *each["value"]["labels"]) for each in task[key][0]["result"]]
        assert found == [(each.text, each.type) for each in document.entities]


def test_test_sentences_are_merged_only_when_asked_for(run, tmp_path):
    export = exported(tmp_path, {"text": run.splits["test"].documents()[0].text, "label": []})
    with pytest.raises(VoteensError, match="say --split test"):
        merge(run, export, tmp_path / "new")
    with pytest.warns(UserWarning, match="flatters"):
        assert merge(run, export, tmp_path / "new", split="test").changed == 1


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"text": "Another text.", "label": [[0, 7, "PER"]]}], "no correction matches a sentence"),
        ([FIX | {"label": [[7, 11, "PER"]]}], r"train.conll:\d+: a correction starts or ends inside this token"),
        ([FIX | {"label": [[4, 13, "PER"], [7, 18, "LOC"]]}], "overlap"),
        ([FIX, FIX | {"label": []}], "also at"),
    ],
)
def test_corrections_that_cannot_be_merged_leave_nothing_behind(run, tmp_path, records, message):
    with pytest.raises(VoteensError, match=message):
        merge(run, exported(tmp_path, *(each | FIRST_COPY for each in records)), tmp_path / "new")
    assert [each.name for each in tmp_path.iterdir()] == ["export.jsonl"]


def test_the_corpuss_own_folder_a_changed_corpus_and_an_old_run_are_refused(tmp_path, train):
    path = write_columns(tmp_path / "train.conll", corpus_with(WRONG))
    run, export = train(tmp_path, rest=""), exported(tmp_path, FIX)
    with pytest.raises(VoteensError, match="never changed in place"):
        merge(run, export, tmp_path)
    write_columns(path, corpus_with(RIGHT))
    with pytest.raises(VoteensError, match="changed since the run"):
        merge(run, export, tmp_path / "new")
    with pytest.raises(VoteensError, match="first release"):
        merge(ROOT / "tests/fixtures/format-1/span-vote", export, tmp_path / "new")
