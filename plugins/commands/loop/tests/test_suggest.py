import json
import shutil
import tracemalloc

import pytest

import voteens
from support import ROOT, toy_corpus, write_columns
from voteens import Corpus, VoteensError
from voteens_loop import suggest

POOL = [" ".join(tokens) for tokens in toy_corpus(80, seed=5).text.sentences()]


@pytest.fixture(scope="module")
def run(tmp_path_factory, train):
    folder = tmp_path_factory.mktemp("noisy")
    write_columns(folder / "train.conll", toy_corpus(60, noise=0.4))
    write_columns(folder / "test.conll", toy_corpus(5, seed=1))
    return train(folder, 'train = "train.conll"\ntest = "test.conll"')


def suggested(model, pool, **options):
    return suggest(model, pool, from_="tokens", on_notice=lambda _: None, **options)


def test_the_command_fills_the_budget_with_lines_of_the_pool_and_the_models_entities(run, tmp_path, command):
    (tmp_path / "pool.txt").write_bytes(("\ufeff\r\n" + "\r\n".join(POOL)).encode())
    done = command("suggest", run.folder, tmp_path / "pool.txt", "--from", "tokens", "--tokens", 100)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert 95 < sum(len(each["tokens"]) for each in records) <= 100
    assert [each["text"] for each in records] == [POOL[each["line"] - 2] for each in records]
    assert [each["usefulness"] for each in records] == sorted((each["usefulness"] for each in records), reverse=True)
    for record, tagged in zip(records, voteens.load(run.folder).tag(each["tokens"] for each in records), strict=True):
        found = [(each["type"], each["token_start"], each["token_end"]) for each in record["entities"]]
        assert found == [(each.type, each.token_start, each.token_end) for each in tagged.entities]


def test_a_doubtful_candidate_counts_though_the_vote_rejected_it(run):
    model = voteens.load(run.folder)
    pool = [f"{cue} {name} ." for cue in ("the", "near", "saw") for name in ("kamo", "rita", "supu", "moj", "tacor")]
    rejected = [
        document.text for document, candidates in model.candidates(pool) if candidates and not document.entities
    ]
    [first] = suggested(model, ["the saw .", rejected[0]], tokens=3)
    assert (first.document.line, first.document.entities) == (2, ())


def test_copies_and_labelled_sentences_are_skipped_however_they_are_spaced(run, tmp_path):
    known = [each.text.replace(" .", ".") for corpus in run.splits.values() for each in corpus.documents()]
    voteens.write_corpus([voteens.Document(POOL[1])], tmp_path / "more.jsonl", "spans")
    pool = [*known, *POOL[:3], POOL[0].replace(" ", "  "), POOL[2].upper()]
    chosen = suggested(run.folder, pool, labelled=[tmp_path / "more.jsonl"])
    assert sorted(each.document.text for each in chosen) == sorted([POOL[0], POOL[2]])


@pytest.mark.parametrize("format", ["doccano", "label-studio", "conll"])
def test_suggestions_are_written_for_a_tool(run, tmp_path, format, command):
    (pool := tmp_path / "pool").write_text("".join(json.dumps({"text": each}) + "\n" for each in POOL))
    done = command("suggest", run.folder, pool, "--tokens", 30, "--to", format, "-o", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    written, wanted = (
        voteens.read_corpus(tmp_path / "out").documents(),
        suggest(run.folder, POOL, tokens=30, on_notice=lambda _: None),
    )
    assert [[(m.type, m.text) for m in each.entities] for each in written] == [
        [(m.type, m.text) for m in each.document.entities] for each in wanted
    ]
    assert '"annotations"' not in (tmp_path / "out").read_text()
    assert {each.id for each in written} == {None}


RECORDS = [{"id": f"d{at}", "text": text, "source": f"s{at}"} for at, text in enumerate(POOL[:6])]
LINES = "".join(json.dumps(each) + "\n" for each in RECORDS)
POOLS = {
    "JSON lines": ({"a.jsonl": LINES}, ["a.jsonl"]),
    "a JSON array": ({"a.json": json.dumps(RECORDS, indent=1)}, ["a.json"]),
    "wrapped": ({"a.json": json.dumps({"documents": RECORDS})}, ["a.json"]),
    "a glob": ({f"{at}.jsonl": json.dumps(each) for at, each in enumerate(RECORDS)}, ["*.jsonl"]),
    "a folder": ({f"{at}.jsonl": json.dumps(each) for at, each in enumerate(RECORDS)}, ["."]),
}


def kept(documents):
    return sorted((each.id, each.text, each.fields["source"]) for each in documents)


@pytest.mark.parametrize(("files", "arguments"), POOLS.values(), ids=POOLS)
def test_every_form_of_pool_keeps_its_ids_and_fields(run, tmp_path, command, files, arguments):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    done = command("suggest", run.folder, tmp_path / arguments[0], *arguments[1:])
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert sorted(({key: each[key] for key in RECORDS[0]} for each in records), key=str) == RECORDS, done.stderr


@pytest.mark.parametrize("format", ["doccano", "label-studio", "prodigy"])
def test_a_tool_gets_the_pools_ids_and_fields(run, tmp_path, command, format):
    (tmp_path / "pool").write_text(LINES)
    assert command("suggest", run.folder, tmp_path / "pool", "--to", format, "-o", tmp_path / "out").returncode == 0
    assert kept(voteens.read_documents(tmp_path / "out")) == [tuple(each.values()) for each in RECORDS]


def test_python_gives_a_corpus_documents_or_lines_of_a_format(run):
    documents = [voteens.Document(each["text"], id=each["id"], fields={"source": each["source"]}) for each in RECORDS]
    for pool, format in [(documents, None), (Corpus.from_documents(documents), None), (LINES.splitlines(), "spans")]:
        chosen = suggest(run.folder, pool, from_=format, on_notice=lambda _: None)
        assert kept(each.document for each in chosen) == kept(documents)


def test_text_files_and_columns_are_pools_too_and_columns_may_be_labelled_already(run, tmp_path):
    (texts := tmp_path / "texts").mkdir()
    for at in range(2):
        (texts / f"{at}.txt").write_text(f"{POOL[at]}\n\n{POOL[at + 2]}\n")
    columns = write_columns(tmp_path / "more.conll", toy_corpus(3, seed=5))
    assert sorted(each.document.text for each in suggest(run.folder, columns)) == sorted(POOL[:3])
    [only] = suggest(run.folder, texts, labelled=[columns], on_notice=lambda _: None)
    assert (only.document.id, only.offset, only.document.text) == (str(texts / "1.txt"), len(POOL[1]) + 2, POOL[3])


def test_memory_does_not_grow_with_the_pool(run, monkeypatch):
    monkeypatch.setattr("voteens.models.engine.BATCH_TOKENS", 500)
    monkeypatch.setattr("voteens_loop.pool._OPENING_DOCUMENTS", 10)
    model, peaks = voteens.load(run.folder), []
    for size in (10, 400, 2000):
        tracemalloc.start()
        suggested(model, (f"{POOL[at % 80]} {POOL[at // 80]}" for at in range(size)), tokens=50)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "this is empty"),
        (" \n\n", "this is empty"),
        (
            "नदी के पार एक गाँव है।\n",
            "pool.txt:1: this is mostly in the Devanagari script",
        ),
        ('{"text": "a"}\n{"words": "b"}\n', "pool.txt:2: "),
    ],
)
def test_a_pool_that_is_of_no_use_is_refused(run, tmp_path, content, message):
    (tmp_path / "pool.txt").write_text(content, encoding="utf-8")
    with pytest.raises(VoteensError, match=message):
        suggest(run.folder, tmp_path / "pool.txt")


def test_a_pool_that_is_all_labelled_is_refused(run):
    with pytest.raises(VoteensError, match="already labelled"):
        suggest(run.folder, [each.text for each in run.splits["test"].documents()])


def test_a_model_that_does_not_know_its_training_set_says_so(run, tmp_path):
    with pytest.warns(UserWarning, match="not in its run folder.*--labelled"):
        assert suggest(shutil.copy(run.folder / "model.voteens", tmp_path), POOL)
    with pytest.warns(UserWarning, match="first release.*--labelled"):
        assert suggest(ROOT / "tests/fixtures/format-1/span-vote", ["सीमा वर्मा कल रात पटना पहुँचीं।"])
