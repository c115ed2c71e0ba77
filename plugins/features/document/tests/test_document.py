import json
import random
import tomllib

import attrs
import pytest
from typer.testing import CliRunner

import voteens
from voteens import Corpus, Document, Language, Mention, Sentence, TokenFeature
from voteens.cli import app
from voteens.testing import FEATURE_SET_CHECKS
from voteens_document import DocumentContext


@pytest.mark.parametrize("check", FEATURE_SET_CHECKS)
def test_conformance(check):
    check(DocumentContext())


def form(seed):
    """Only the heading tells the two names apart, so the story's mentions can be typed from the document alone."""
    rng = random.Random(seed)
    patient, doctor = ("".join(rng.choices("bdgklmnprst", k=6)).title() for _ in range(2))
    story = rng.sample([(patient, "PATIENT"), (doctor, "DOCTOR")], 2)
    pieces = [("Patient: ", None), (patient, "PATIENT"), (".\nDoctor: ", None), (doctor, "DOCTOR"), (".\n", None)]
    for name, kind in story:
        pieces += [("Later on we all met ", None), (name, kind), (" for a long talk again.\n", None)]
    text, entities = "", []
    for piece, kind in pieces:
        entities += [Mention(kind, len(text), len(text + piece), piece)] if kind else []
        text += piece
    return Document(text, tuple(entities))


def values(text, name):
    state = DocumentContext().fit(Corpus.from_documents(map(form, range(9))).text, Language())
    [feature] = [each for each in DocumentContext().features(text, state) if each.name == name]
    assert isinstance(feature, TokenFeature)
    return [feature.values[row] for row in feature.rows]


def test_a_token_knows_its_field_its_line_and_its_spacing():
    text = Corpus.from_documents([Document("Patient: Rao  Doctor:\nRao"), Document(": Rao")]).text
    assert values(text, "field") == ["", "", "patient", "patient", "patient", "", "", ""]
    assert values(text, "line") == ["patient"] * 5 + ["", ":", ":"]
    assert values(text, "field elsewhere") == ["", "", "", "", "", "patient", "", ""]
    assert values(text, "spacing")[:5] == ["line none", "none space", "space wide", "wide none", "none line"]


def test_bare_tokens_are_spaced_as_in_training_and_a_sentence_is_a_line_and_a_document():
    text = voteens.Text.from_sentences([["Patient", ":", "Rao", "."], ["Rao"]])
    assert values(text, "spacing") == ["line none", "none space", "space none", "none line", "line line"]
    assert values(text, "field") == ["", "", "patient", "patient", ""]
    assert values(text, "field elsewhere") == [""] * 5


def test_documents_of_one_line_teach_nothing_by_their_first_word():
    text = Corpus.from_documents([Document("Rao left. He ran.")] * 9).text
    assert not list(DocumentContext(("line",)).features(text, DocumentContext().fit(text, Language())))


def command(*arguments, stdin=None):
    done = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def initialised(folder, documents, format="spans"):
    voteens.write_corpus(documents, folder / "train", format)
    command("init", folder / "ner.toml", "--train", folder / "train", "--force")
    return folder / "ner.toml"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    experiment = initialised(folder, map(form, range(60)))
    voteens.run(experiment, folder / "run", overrides={"tuning.folds": 1}, jobs=1, cache=folder / "cache")
    return folder / "run"


def bare(document):
    return [(each.type, each.start, each.end) for each in document.entities]


def test_the_recipe_finds_a_name_s_other_mentions_whatever_the_batch(trained):
    model, new = voteens.load(trained), [form(seed) for seed in range(100, 110)]
    # The same names in each other's fields must not confuse it.
    new += [
        Document(each.text.replace("Patient", "X").replace("Doctor", "Patient").replace("X:", "Doctor:"))
        for each in new
    ]
    together = list(model.tag_documents(each.text for each in new))
    assert list(map(bare, together[:10])) == list(map(bare, new[:10]))
    assert together == [next(model.tag_documents([each.text])) for each in new]


@pytest.mark.parametrize("typed", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_text_file_is_tagged_as_it_is_in_a_folder_and_still_shown_by_lines(trained, tmp_path, typed):
    model, text = voteens.load(trained), typed(form(100).text)
    (file := tmp_path / "a.txt").write_bytes(text.encode())
    [expected] = model.tag_documents([text])
    assert len(expected.entities) == 4
    assert list(model.tag_documents(file)) == [expected]
    for source in (file, tmp_path):
        assert (
            json.loads(command("tag", trained, source, "--to", "spans"))["entities"] == expected.to_dict()["entities"]
        )

    records = [json.loads(line) for line in command("tag", trained, file).splitlines()]
    assert [(each["line"], each["text"]) for each in records] == list(enumerate(form(100).text.splitlines(), 1))
    found = [
        (m["type"], each["text"][m["start"] : m["end"]], m["confidence"]) for each in records for m in each["entities"]
    ]
    assert found == [(each.type, each.text, each.confidence) for each in expected.entities]
    assert [each.to_dict() for each in model.tag(text)] == records
    assert list(map(json.loads, command("tag", trained, stdin=text.encode()).splitlines())) == records
    assert len(command("tag", trained, file, "--from", "lines", "--to", "spans").splitlines()) == 4


def test_it_still_tags_bare_tokens(trained):
    [sentence] = voteens.load(trained).tag([["Doctor", ":", "Krpmst", "."]])
    assert [(each.type, each.token_start) for each in sentence.entities] == [("DOCTOR", 2)]


def test_batches_of_tokens_hold_whole_documents(tmp_path, monkeypatch):
    experiment = initialised(tmp_path, map(form, range(60)), "conll")
    overrides = {"tuning.folds": 1, "features.document": {}}
    voteens.run(experiment, tmp_path / "run", overrides=overrides, jobs=1, cache=tmp_path / "cache")
    gold = list(Corpus.from_documents(map(form, range(100, 104))).sentences())
    sentences = [Sentence(each.tokens, starts_document=each.starts_document) for each in gold]
    model = voteens.load(tmp_path / "run")
    together = model.tag(sentences)
    assert [attrs.evolve(each.entities[0], confidence=None) for each in together] == [each.entities[0] for each in gold]
    monkeypatch.setattr("voteens.models.engine.BATCH_TOKENS", 3)
    assert model.tag(sentences) == together
    monkeypatch.setattr("voteens.models.engine.MAX_DOCUMENT_TOKENS", 50)
    with pytest.raises(voteens.VoteensError, match="Mark where documents start"):
        model.tag([each.tokens for each in gold])


def test_the_recipe_has_it_for_documents_alone(tmp_path):
    def features(documents, format="spans"):
        return tomllib.loads(initialised(tmp_path, documents, format).read_text()).get("features")

    assert features(map(form, range(3))) == {"document": {}}
    assert features(map(form, range(3)), "conll") is None
    assert features([Document("Rao left.", (Mention("PER", 0, 3),))] * 3) is None


def test_a_fault_under_features_is_reported_once_and_where_it_was_typed(tmp_path):
    experiment = initialised(tmp_path, map(form, range(3)))
    experiment.write_text(experiment.read_text().replace("document = {}", 'document = { use = ["colon"] }'))
    with pytest.raises(voteens.VoteensError, match=r"^\S+ner.toml:\d+: features.document.use"):
        voteens.run(experiment, tmp_path / "run")
