"""Every command and every function is given every form of input, and must see the same documents."""

import gzip
import json
from pathlib import Path

import attrs
import pytest
from typer.testing import CliRunner

import voteens
from support import toy_corpus, write_columns
from voteens import ReadOptions
from voteens.cli import app

CORPUS = toy_corpus(30, seed=5)
DOCUMENTS = [attrs.evolve(each, id=at, fields={"ward": f"w{at}"}) for at, each in enumerate(CORPUS.documents())]
RECORDS = [each.to_dict() for each in DOCUMENTS]
TEXTS = [each.text for each in DOCUMENTS]
FILES = ["columns.txt", "spans.jsonl", "spans.jsonl.gz", "array.json", "wrapped.json", "tokens.jsonl", "doccano.jsonl"]
PATHS = [*FILES, "brat", "brat/*", "parts", "parts/*.jsonl"]
WITH_RECORDS = {*FILES[1:], "parts", "parts/*.jsonl", "-"}
VALUES = {
    "corpus": lambda: CORPUS,
    "documents": lambda: iter(DOCUMENTS),
    "sentences": lambda: list(CORPUS.sentences()),
}
EXPERIMENT = '[data]\ntrain = "columns.txt"\ndev = 0.2\n[[classifiers]]\nplugin = "hmm"\n'


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def command(*arguments, piped=RECORDS):
    done = CliRunner().invoke(app, list(map(str, arguments)), input=json_lines(piped), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def records_of(printed):
    return [json.loads(line) for line in printed.splitlines()]


def extents(records):
    return [(each["text"], [(e["type"], e["start"], e["end"]) for e in each["entities"]]) for each in records]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_columns(folder / "columns.txt", CORPUS)
    (folder / "spans.jsonl").write_text(json_lines(RECORDS))
    (folder / "spans.jsonl.gz").write_bytes(gzip.compress(json_lines(RECORDS).encode()))
    (folder / "array.json").write_text(json.dumps(RECORDS, indent=1))
    (folder / "wrapped.json").write_text(json.dumps({"documents": RECORDS}))
    (folder / "parts").mkdir()
    (folder / "parts/a.jsonl").write_text(json_lines(RECORDS[:9]))
    (folder / "parts/b.jsonl").write_text(json_lines(RECORDS[9:]))
    for name, format in (("tokens.jsonl", "jsonl"), ("doccano.jsonl", "doccano"), ("brat", "brat")):
        command("convert", folder / "spans.jsonl", "--to", format, "--output", folder / name)
    (folder / "silent.jsonl").write_text(json_lines(record | {"entities": []} for record in RECORDS))
    (folder / "copy.jsonl").write_text(json_lines(RECORDS))
    (folder / "experiment.toml").write_text(EXPERIMENT)
    other_text = {"data.train": str(write_columns(folder / "other.txt", toy_corpus(30, seed=6)))}
    voteens.run(folder / "experiment.toml", folder / "run", overrides=other_text, jobs=1)
    voteens.combine(CORPUS, [f"a={folder}/copy.jsonl", f"b={folder}/silent.jsonl"], folder / "vote")
    return folder


@pytest.fixture(autouse=True)
def _in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture(scope="module")
def tagged(folder):
    return [each.to_dict() for each in voteens.load(folder / "run").tag_documents(DOCUMENTS)]


def assert_same(found, wanted, form):
    assert extents(found) == extents(wanted)
    if form in WITH_RECORDS:
        assert [(each["id"], each["ward"]) for each in found] == [(each["id"], each["ward"]) for each in wanted]


@pytest.mark.parametrize("form", [*PATHS, "-"])
def test_commands(form, tagged, tmp_path):
    count = len(CORPUS.entities)
    assert_same(records_of(command("convert", form, "--to", "spans")), RECORDS, form)
    assert_same(records_of(command("tag", "run", form, "--to", "spans")), tagged, form)
    assert_same(records_of(command("vote", "vote", f"a={form}", "b=silent.jsonl", "--to", "spans")), RECORDS, form)
    assert f"Entities {count}" in " ".join(command("check", form).split())
    assert json.loads(command("evaluate", "run", form, "--json"))["gold"] == count
    for pair in ((form, "copy.jsonl"), ("copy.jsonl", form)):
        assert json.loads(command("score", *pair, "--json"))["correct"] == count
    command("combine", "--gold", form, "copy.jsonl", "silent.jsonl", "--output", tmp_path)
    assert len(voteens.open_run(tmp_path).gold["cross_validated"].entities) == count


@pytest.mark.parametrize("form", PATHS)
def test_an_experiment_reads_each_document_once(form):
    printed = command("check", "experiment.toml", "--set", f"data.train={form}", "--set", "data.dev=0")
    assert f"Entities {len(CORPUS.entities)}" in " ".join(printed.split())


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("form", [*PATHS, *VALUES])
def test_functions(form, tagged):
    given = VALUES.get(form, lambda: Path(form))
    assert_same([each.to_dict() for each in voteens.read_documents(given())], RECORDS, form)
    assert_same([each.to_dict() for each in voteens.read_corpus(given()).documents()], RECORDS, form)
    assert_same([each.to_dict() for each in voteens.load("run").tag_documents(given())], tagged, form)
    assert voteens.score(given(), DOCUMENTS).f1 == voteens.compare(DOCUMENTS, {"a": given()}).scores["a"].f1 == 100
    vote = voteens.learn_vote(given(), {"a": given(), "b": "silent.jsonl"})
    assert extents(each.to_dict() for each in vote.vote_documents({"a": given(), "b": "silent.jsonl"})) == extents(
        RECORDS
    )


@pytest.mark.parametrize("form", ["letters", "letters/*.txt"])
def test_each_text_file_of_a_folder_is_a_document_just_as_it_was_typed(form, folder):
    texts = {
        "letters/a.txt": "Mira left Pune\r\nRavi came home\r\n",
        "letters/b.txt": "",
        "letters/c.txt": "One\nTwo\n",
    }
    (folder / "letters").mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    assert {Path(each["id"]).as_posix(): each["text"] for each in records_of(command("tag", "run", form))} == texts


def test_named_keys_of_json_are_the_text_and_the_id(tagged):
    piped = [{"body": each.text, "ref": each.id, **each.fields} for each in DOCUMENTS]
    assert records_of(command("tag", "run", "--text-column", "body", "--id-column", "ref", piped=piped)) == tagged
    with pytest.raises(voteens.VoteensError, match=r"standard input:1: .*--text-column: 'body', 'ref', 'ward'"):
        command("tag", "run", piped=piped)
    with pytest.raises(voteens.VoteensError, match="Did you mean 'body'"):
        command("tag", "run", "--text-column", "Body", piped=piped)


def test_sentences_are_a_view_of_the_documents(tagged):
    sentences = voteens.load("run").tag("\n".join(TEXTS))
    assert extents(each.to_dict() for each in sentences) == extents(tagged)
    by_tokens = voteens.load("run").tag(CORPUS.text.sentences())
    assert [len(each.entities) for each in by_tokens] == [len(each["entities"]) for each in tagged]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('<?xml version="1.0"?>\n<a>\n<b x="1">Goa</b>\n</a>\n', "XML"),
        ("<corpus>\n<s>Goa waits</s>\n</corpus>\n", "XML"),
        ("- text: Goa waits\n  label: LOC\n", "YAML"),
        ("nlu:\n- intent: greet\n", "YAML"),
        ('# examples\nDATA = [\n("Goa", {"entities": []}),\n]\n', "Python"),
        ("[{'text': 'Goa', 'entities': []}]\n", "Python"),
        ('[\n["Goa waits", {"entities": [[0, 3,\n', "cut short"),
        ('{"text": "Goa",\n"entities": [\n', "cut short"),
    ],
)
def test_a_file_of_another_kind_is_named_as_such(text, kind):
    with pytest.raises(voteens.VoteensError, match=f"a.txt:[12]: .*{kind}") as raised:
        voteens.read_corpus(voteens.InputFile("a.txt", text.encode()), ReadOptions())
    assert "--columns" not in str(raised.value)
