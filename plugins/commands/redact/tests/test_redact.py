import csv
import gzip
import io
import json
import os
import threading
from itertools import permutations
from pathlib import Path

import attrs
import pytest

import voteens
import voteens_patterns
from voteens import Document, VoteensError
from voteens_redact import NoAnswerError, Policy, redact

TEXT, HIDDEN = "the dr kamoji went near ritapur today .", "the dr [PER] went near [LOC] today ."
DOUBTFUL = [f"met {''.join(letters)} ." for letters in permutations("bcfg")]
SECRETS = ("kamoji", "ritapur")


@pytest.fixture
def redacted(command, run_folder):
    def run(*arguments, piped=b"", code=0):
        done = command("redact", run_folder, *arguments, piped=piped)
        assert done.returncode == code, done.stderr
        assert not any(secret in done.stderr for secret in SECRETS)
        return done

    return run


def write(name, content):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def json_lines(*records):
    return "".join(json.dumps(each) + "\n" for each in records)


def files_in(folder):
    return {str(each.relative_to(folder)): each.read_bytes() for each in Path(folder).rglob("*") if each.is_file()}


@pytest.mark.parametrize(
    ("mark", "written", "named"),
    [
        (b"", "utf-8", "utf-8"),
        (b"\xef\xbb\xbf", "utf-8", "utf-8"),
        (b"\xef\xbb\xbf", "utf-8", "utf-8-sig"),
        (b"", "utf-8", "utf-8-sig"),
        (b"\xfe\xff", "utf-16-be", "utf-16"),
        (b"\xff\xfe", "utf-16-le", "utf-16"),
        (b"", "cp1252", "cp1252"),
    ],
)
def test_all_other_bytes_of_a_text_stay(redacted, mark, written, named):
    def content(text):
        return mark + f"{text}  \r\n\r\r\n\t{text}\r \u00a0{text}".encode(written)

    assert redacted(write("a.txt", content(TEXT)), "--encoding", named).stdout == content(HIDDEN)
    assert redacted("--encoding", named, piped=content(TEXT)).stdout == content(HIDDEN)


def test_a_file_is_one_document_and_each_file_starts_at_one(redacted):
    write("in/a.txt", "dr sutaji went .\nsaw dr kamoji and X-12 .\nX-12 KAMOJI\n")
    write("in/deep/b.txt.gz", gzip.compress(f"{TEXT}\n".encode()))
    write("in/empty.txt", "")
    write("in/.hidden", TEXT)
    redacted("in", "--style", "numbered", "--types", "PER,ID", "-o", "out")
    written = files_in("out")
    assert written.keys() == {"a.txt", "deep/b.txt.gz", "empty.txt"}
    assert written["a.txt"] == b"dr [PER-1] went .\nsaw dr [PER-2] and [ID-1] .\n[ID-1] [PER-2]\n"
    assert gzip.decompress(written["deep/b.txt.gz"]) == b"the dr [PER-1] went near ritapur today .\n"
    assert redacted("in/a.txt", "--style", "numbered", "--types", "PER,ID").stdout == written["a.txt"]
    assert sorted(os.listdir()) == ["in", "out"]  # noqa: PTH208


def test_a_glob_keeps_the_names_under_its_folder_and_brat_loses_its_annotations(redacted):
    write("in/x/a.txt", TEXT)
    write("in/x/a.ann", "T1\tPER 7 13\tkamoji\n")
    write("in/y/b.txt", TEXT)
    for number, given in enumerate(["in", "in/*/*.txt"]):
        redacted(given, "-o", f"out{number}")
        assert files_in(f"out{number}") == dict.fromkeys(["x/a.txt", "y/b.txt"], HIDDEN.encode())


def test_a_file_that_cannot_be_read_leaves_no_folder(redacted):
    write("in/a.txt", TEXT)
    write("in/b.pdf", b"kamoji\xff\0")
    assert "b.pdf" in redacted("in", "-o", "out", code=2).stderr
    assert not any(secret.encode() in each for each in files_in(".").values() if len(each) > 50 for secret in SECRETS)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["in/a.txt", "-o", "in/../in/a.txt"], "never replaces"),
        (["in", "-o", "in"], "new or an empty one"),
        (["in", "-o", "in/out"], "among the originals"),
        (["in"], "--output"),
        (["in/a.txt", "--types", "PERS"], "no type 'PERS'"),
        (["in/a.txt", "--types", "PER", "--recall", "80"], "--recall PER=80"),
        (["in/a.txt", "--types", "PER", "--recall", "LOC=50"], "not among the types"),
        (["in/a.txt", "--recall", "100"], "cannot be promised"),
        (["in/a.txt", "--to", "spans"], "--to does not apply"),
    ],
)
def test_refusals_write_nothing(redacted, arguments, said):
    write("in/a.txt", TEXT)
    done = redacted(*arguments, code=2)
    assert said in done.stderr
    assert (done.stdout, files_in(".")) == (b"", {"in/a.txt": TEXT.encode()})


def test_a_spreadsheet_keeps_its_other_columns(redacted):
    def sheet(text, formula):
        return f'\ufeffid;Patient note;who\r\n007;"{text}\n{text}";kamoji\r\n2;;\r\n3;{formula};x\r\n'.encode()

    expected, given = sheet(HIDDEN, "'=1"), write("a.csv", sheet(TEXT, "=1"))
    done = redacted(given, "--text-column", "Patient note", "--types", "PER,LOC")
    assert done.stdout.replace(b"[LOC]\r", b"'=1\r") == expected
    assert "`who` holds words that were hidden" in done.stderr
    assert redacted("--text-column", "Patient note", piped=given.read_bytes()).stdout.startswith(expected[:90])
    assert "'id', 'Patient note', 'who'" in redacted(given, code=2).stderr


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs named pipes")
def test_a_table_in_a_named_pipe_loses_no_row(redacted):
    os.mkfifo("pipe")
    threading.Thread(target=write, args=("pipe", json_lines({"text": TEXT})), daemon=True).start()
    assert redacted("pipe").stdout.decode() == json_lines({"text": HIDDEN})


def test_plain_json_lines_change_in_their_text_alone(redacted):
    def lines(text):
        return f'{{"n":1.50,  "body":"{text}", "files":[{{"type":"png"}}]}}\r\n{{"n":2,"body":"{text}"}}'.encode()

    assert redacted(write("a.jsonl", lines(TEXT)), "--text-column", "body").stdout == lines(HIDDEN)


def test_parquet_keeps_its_other_columns(redacted):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.table({"n": [1, 2], "text": [TEXT, ""], "ward": ["a", "b"]}), "a.parquet")
    redacted("a.parquet", "-o", "b.parquet")
    assert parquet.read_table("b.parquet").to_pydict() == {"n": [1, 2], "text": [HIDDEN, ""], "ward": ["a", "b"]}
    parquet.write_table(arrow.table({"text": [TEXT], "words": [TEXT.split()]}), "c.parquet")
    redacted("c.parquet", "-o", "d.parquet", code=2)
    assert not Path("d.parquet").exists()


@pytest.mark.parametrize(
    "own",
    [
        {"entities": [{"type": "PER", "start": 7, "end": 13, "text": "kamoji"}], "title": "on KAMOJI"},
        {"label": [[7, 13, "PER"]], "meta": {"words": TEXT.split()}},
        {"spans": [], "tokens": [{"text": "kamoji", "start": 7, "end": 13, "id": 0}]},
    ],
)
def test_a_labelled_record_keeps_its_id_and_what_repeats_nothing(redacted, run_folder, own):
    done = redacted(write("a.jsonl", json_lines({"id": 7, "text": TEXT, "ward": "B", **own})))
    [record] = map(json.loads, done.stdout.splitlines())
    assert (record["id"], record["text"], record["ward"]) == (7, HIDDEN, "B")
    assert b"kamoji" not in done.stdout.lower()
    [same] = redact(voteens.load(run_folder), [Document(TEXT, id=7, fields={"ward": "B"})])
    assert same.to_dict().items() <= record.items()


def test_a_table_that_lists_its_entities_is_refused(redacted, command, run_folder):
    write("a.csv", f"n,text\n1,{TEXT}\n")
    assert command("tag", run_folder, "a.csv", "--text-column", "text", "-o", "b.csv").returncode == 0
    assert "kamoji" in next(csv.DictReader(io.StringIO(Path("b.csv").read_text())))["entities"]
    assert "`entities` lists" in redacted("b.csv", "--text-column", "text", "-o", "c.csv", code=2).stderr
    assert not Path("c.csv").exists()
    assert b"kamoji" not in redacted("b.csv", "--text-column", "text", "--to", "spans").stdout


def test_tokens_stay_tokens_without_their_comments_and_lemmas(redacted):
    def rows(text):
        return f"# text = {text}\n" + "".join(f"{word}\t{word.upper()}\tO\n" for word in text.split()) + "\n"

    write("a.conll", rows("dr sutaji went .") + rows(TEXT) + "-DOCSTART-\n\n" + rows(TEXT))
    done = redacted("a.conll", "--style", "numbered", "--columns", "token,lemma,label", "-o", "b.conll")
    sentences = list(voteens.read_corpus("b.conll").sentences())
    assert [each.tokens[2] for each in sentences[1:]] == ["[PER-2]", "[PER-1]"]
    assert [(each.type, each.token_start) for each in sentences[1].entities] == [("PER", 2), ("LOC", 5)]
    assert "kamoji" not in Path("b.conll").read_text().lower()
    assert "`lemma`" in done.stderr


@pytest.mark.parametrize(
    ("name", "content", "options", "code"),
    [
        ("a.csv", f"ritapur,{TEXT}\nritapur,{TEXT}\n", [], 2),
        ("a.csv", f"ritapur,{TEXT}\nritapur,{TEXT}\n", ["--text-column", "body"], 2),
        ("a.jsonl", json_lines({"text": TEXT}) + f'{{"text": {TEXT}}}\n', [], 2),
        ("a.conll", "dr\tO\nkamoji\tB-PER\n\tritapur\nwent\tO\n", ["--from", "conll"], 0),
    ],
)
def test_what_a_reader_says_quotes_nothing(redacted, name, content, options, code):
    assert name in redacted(write(name, content), *options, "-o", f"out-{name}", code=code).stderr


@pytest.mark.parametrize("fault", ["abstains", "raises"])
def test_a_text_with_no_answer_is_never_written(redacted, run_folder, monkeypatch, fault):
    def recognize(texts):
        for text in texts:
            if fault == "raises" and "ritapur" in text:
                raise RuntimeError(f"cannot read {text}")
            yield Document(text, abstains="ritapur" in text)

    monkeypatch.setattr(voteens_patterns.Patterns, "load", lambda _: recognize)
    inputs = {"in/a.txt": f"dr sutaji went .\n{TEXT}", "b.jsonl": json_lines({"text": "a"}, {"text": TEXT})}
    for name, content in inputs.items():
        write(name, content)
    for given in ("in", *inputs):
        assert "patterns" in redacted(given, "-o", "out", code=2).stderr
        assert b"ritapur" not in (redacted(given, code=2).stdout if given != "in" else b"")
    assert files_in(".").keys() == inputs.keys()
    with pytest.raises(NoAnswerError if fault == "abstains" else VoteensError) as raised:
        list(redact(voteens.load(run_folder), [TEXT]))
    assert "kamoji" not in str(raised.value)


def covered_by(documents):
    return {(n, at) for n, each in enumerate(documents) for e in each.entities for at in range(e.start, e.end)}


def test_it_hides_all_that_tag_finds_and_by_default_more(doubting_model):
    model, texts = doubting_model, [TEXT, *DOUBTFUL]
    letters = {(number, at) for number, text in enumerate(texts) for at, each in enumerate(text) if each != " "}
    usual, default = covered_by(model.tag_documents(texts)), covered_by(redact(model, texts, style="mask"))
    assert usual & letters < default & letters
    asked = covered_by(redact(model, texts, style="mask", recall=60))
    assert covered_by(model.tag_documents(texts, recall=60)) & letters <= asked < default
    assert "a recall of" in str(Policy.of(model))
    assert Policy.of(model, recall={"PER": 70}).least.keys() == {"LOC", "ORG", "ID"}


def test_a_chosen_type_is_hidden_though_another_type_won(doubting_model):
    model, texts = doubting_model, DOUBTFUL
    lost = [
        (number, each.entity)
        for number, explanation in enumerate(model.explain(texts))
        for each in explanation.decisions
        if not each.is_in_answer and each.entity.confidence >= 0.02
    ]
    assert lost
    for number, entity in lost:
        [hidden] = redact(model, [texts[number]], types=[entity.type], style="mask")
        assert set(hidden.text[entity.start : entity.end]) <= {"*", " "}


def test_a_model_with_no_curve_hides_all_that_is_proposed(run_folder):
    model = voteens.load(run_folder)
    contents = attrs.evolve(model._engine.contents, system=attrs.evolve(model._engine.contents.system, curves=None))
    old = voteens.Model(attrs.evolve(model._engine, contents=contents))
    assert "no recall can be promised" in str(Policy.of(old))
    [(_, candidates)], [hidden] = old.candidates(["saw kamo and ri"]), redact(old, ["saw kamo and ri"], style="mask")
    assert candidates
    assert all(set(hidden.text[each.start : each.end]) <= {"*", " "} for each in candidates)
