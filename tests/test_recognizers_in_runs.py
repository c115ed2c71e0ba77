"""Ready-made taggers as members: asked once, heard as votes and as features, and kept in the model."""

import re
import sys
from importlib.metadata import EntryPoint

import attrs
import pytest
from typer.testing import CliRunner

import voteens
from support import toy_corpus, write_columns
from voteens import Document, InputFile, Mention, VoteensError
from voteens.base import archive
from voteens.cli import app
from voteens.plugins import registry

VOTEENS_INTERFACE = 1
OUTSIDE_WORLD = {"version": "1", "asked": [], "fails_after": None}
ENDINGS = {"ji": "PERSON", "pur": "GPE", "corp": "COMPANY"}


def by_ending(text, endings=tuple(ENDINGS)):
    found = (re.finditer(rf"\b\w+{ending}\b( \w+{ending}\b)*", text) for ending in endings)
    return [(*each.span(), ENDINGS[ending]) for ending, own in zip(endings, found, strict=True) for each in own]


@attrs.frozen
class Endings:
    """Finds the names with the endings that a file lists."""

    file: InputFile

    def fingerprint(self):
        if OUTSIDE_WORLD["version"] is None:
            raise VoteensError("its pipeline is not installed.")
        return OUTSIDE_WORLD["version"]

    def load(self):
        def recognize(texts):
            for text in texts:
                if len(OUTSIDE_WORLD["asked"]) == OUTSIDE_WORLD["fails_after"]:
                    raise KeyboardInterrupt
                OUTSIDE_WORLD["asked"].append(text)
                found = by_ending(text, self.file.text().split())
                yield Document(text, tuple(Mention(kind, start, end, confidence=0.9) for start, end, kind in found))

        return recognize


@voteens.hookimpl
def voteens_recognizers():
    return {"endings": Endings}


@pytest.fixture(autouse=True)
def _installed(monkeypatch):
    points = [*registry.entry_points(group="voteens"), EntryPoint("endings", __name__, "voteens")]
    monkeypatch.setattr(registry, "entry_points", lambda group: points)
    OUTSIDE_WORLD.update(version="1", asked=[], fails_after=None)


@pytest.fixture
def run(tmp_path):
    write_columns(tmp_path / "train.txt", toy_corpus(60))
    write_columns(tmp_path / "test.txt", toy_corpus(40, seed=1))
    (tmp_path / "some.txt").write_text("ji pur")
    (tmp_path / "e.toml").write_text(
        'data = {train = "train.txt", test = "test.txt", dev = 0}\ntuning.cross_validate = true\n[[ensembles]]\n'
        '[[recognizers]]\nplugin = "endings"\nparams.file = "some.txt"\n'
    )

    def run(overrides=None, **options):
        return voteens.run(
            tmp_path / "e.toml", tmp_path / "run", overrides=overrides, cache=tmp_path / "cache", **options
        )

    return run


def companies(text):
    return [{"start": start, "end": end, "label": kind} for start, end, kind in by_ending(text, ["corp"])]


def test_recognizers_alone_make_a_model_that_runs_them_and_beats_each(run, tmp_path):
    done = run(recognizers={"mine": companies, "useless": lambda text: []})
    results = done.results
    assert results.systems[results.selected].test.f1 == 100 > results.systems[results.best_classifier].test.f1
    assert results.mapping["endings-1"] == {"GPE": "LOC", "PERSON": "PER"}
    assert results.costs["mine"].loss > 10 > abs(results.costs["useless"].loss)
    assert "Lost without its vote" in (done.folder / "report.html").read_text()
    assert voteens.open_run(done.folder).results == results
    (tmp_path / "some.txt").unlink()
    with pytest.raises(VoteensError, match=r"mine.* must come from Python.*voteens\.load"):
        voteens.load(done.folder)
    model = voteens.load(done.folder, recognizers={"mine": companies, "useless": lambda text: []})
    [document] = model.tag_documents(["\nthe dr kamoji\n\njoined ritacorp"])
    assert [(each.type, each.start, each.text) for each in document.entities] == [
        ("PER", 8, "kamoji"),
        ("ORG", 23, "ritacorp"),
    ]
    assert [each.text for each in model.tag("a\nnear ritapur")[1].entities] == ["ritapur"]
    assert [each.token_start for each in model.tag([["near", "ritapur"]])[0].entities] == [1]


def test_a_recognizer_that_is_not_needed_is_left_out_of_the_model(run):
    done = run({"tuning.select": "endings-1"}, recognizers={"mine": companies})
    assert [cost.is_in_model for cost in done.results.costs.values()] == [True, False]
    assert [each.type for each in next(voteens.load(done.folder).tag_documents(["dr kamoji"])).entities] == ["PER"]


def test_trained_members_read_the_answers_and_the_folds_stay(run):
    blind = {"plugin": "naive-bayes", "name": "blind", "features": {"paper": False, "shape": {}, "recognizers": False}}
    reading = {"plugin": "naive-bayes", "name": "reading", "features": {"paper": False}}
    done = run({"classifiers": [blind, reading], "tuning.folds": 2, "tuning.select": "reading"})
    systems = done.results.systems
    assert systems["reading"].test.types["LOC"].f1 == 100 > systems["blind"].test.types["LOC"].f1 + 10
    assert systems["reading"].cross_validated.gold == len(toy_corpus(60).entities)
    assert len(OUTSIDE_WORLD["asked"]) == len(set(OUTSIDE_WORLD["asked"]))
    tagged = voteens.load(done.folder).tag(done.gold["test"].text.sentences())
    assert list(voteens.Corpus.from_sentences(tagged).entities) == list(done.predictions["test"]["reading"])
    assert done.results.experiment["classifiers"][0]["features"]["recognizers"] is False


def test_an_interrupted_run_keeps_its_answers_and_only_a_new_version_asks_again(run, tmp_path):
    OUTSIDE_WORLD["fails_after"] = 30
    with pytest.raises(KeyboardInterrupt):
        run()
    OUTSIDE_WORLD["fails_after"] = None
    done, asked = run(), OUTSIDE_WORLD["asked"]
    run({"recognizers.0.map": {"GPE": "LOC"}, "seed": 1})
    assert len(asked) == len(set(asked)) > 90
    OUTSIDE_WORLD["version"] = "2"
    with pytest.warns(UserWarning, match="tuned with endings-1 at '1', which is now '2'"):
        voteens.load(done.folder)
    run()
    assert len(asked) == 2 * len(set(asked))


def test_what_is_missing_or_wrong_is_said_before_any_work(run, tmp_path):
    with pytest.raises(VoteensError, match="'PLACE', which is no type"):
        run({"recognizers.0.map": {"GPE": "PLACE"}})
    OUTSIDE_WORLD["version"] = None
    with pytest.raises(VoteensError, match=r"^endings-1: its pipeline is not installed\.$"):
        run()
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda text: [(0, 999, "X")], "not inside its text"),
        (lambda text: ["Mira"], "no entity"),
        (lambda text: 1 / 0, "ZeroDivision"),
    ],
)
def test_a_faulty_function_is_named(run, function, words):
    with pytest.raises(VoteensError, match=f"recognizer mine failed: .*{words}"):
        run(recognizers={"mine": function})


def test_a_function_that_gives_none_abstains_and_a_model_can_be_a_member(run):
    inner = voteens.load(run().folder)
    results = run(recognizers={"inner": inner, "shy": lambda text: None if "near" in text else companies(text)}).results
    assert results.systems["inner"].test == results.systems["endings-1"].test
    assert any("shy gave no usable answer" in notice.message for notice in results.notices)


@pytest.mark.parametrize(
    "settings",
    [
        {"plugin": "this"},
        {"plugin": "spacy", "params": {"model": "this"}},
        {"plugin": "llm", "params": {"model": "m", "types": {"PER": "a"}, "base_url": "http://127.0.0.1:9"}},
        {"plugin": "endings", "params": {"file": "some.txt/../train.txt"}},
    ],
)
def test_a_crafted_model_imports_nothing_reads_nothing_and_names_no_address(run, tmp_path, monkeypatch, settings):
    state = archive.unpack(run().folder / "model.voteens")
    state["recognizers"][0]["settings"] = {"name": "endings-1"} | settings
    (tmp_path / "crafted").write_bytes(archive.pack(state))
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("it opened a connection"))
    with pytest.raises(VoteensError):
        list(voteens.load(tmp_path / "crafted").tag_documents(["text"]))
    assert "this" not in sys.modules


def test_init_writes_recognizers(run, tmp_path):
    arguments = [
        "init",
        tmp_path / "new.toml",
        "--train",
        tmp_path / "train.txt",
        "--recognizer",
        f"endings:{tmp_path}/some.txt",
    ]
    assert CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).exit_code == 0
    results = voteens.run(tmp_path / "new.toml", tmp_path / "run", overrides={"classifiers": []}).results
    assert results.mapping == {"some": {"GPE": "LOC", "PERSON": "PER"}}
