import pickle
import shutil
from pathlib import Path

import pytest

import voteens

spacy = pytest.importorskip("spacy")

EXAMPLES = Path(__file__).parents[4] / "examples"


@pytest.fixture(scope="module")
def texts():
    sentences = list(voteens.read_corpus(EXAMPLES / "quickstart/test.conll").sentences())[:12]
    lines = [" ".join(each.tokens) for each in sentences]
    return ["", "🙂  " + "\n\n".join(lines), *lines]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    shutil.copy(EXAMPLES / "quickstart/dev.conll", folder)
    (folder / "experiment.toml").write_text('data.train = "dev.conll"\n[[classifiers]]\nplugin = "hmm"\n')
    voteens.run(folder / "experiment.toml", output=folder / "run", jobs=1)
    return folder / "run" / "model.voteens"


@pytest.fixture
def path(trained, tmp_path):
    return shutil.copy(trained, tmp_path)


def pipeline(**config):
    nlp = spacy.blank("xx")
    nlp.add_pipe("voteens", config=config)
    return nlp


def entities(docs):
    pairs = (zip(doc.ents, doc.spans["voteens"].attrs["scores"], strict=True) for doc in docs)
    return [[(span.label_, span.start_char, span.end_char, score) for span, score in own] for own in pairs]


def test_it_gives_the_models_entities_and_confidences(path, texts):
    answers = voteens.load(path).tag_documents(texts)
    expected = [[(each.type, each.start, each.end, each.confidence) for each in one.entities] for one in answers]
    nlp = pipeline(model=path)
    assert any(expected)
    assert entities(nlp.pipe(iter(texts))) == entities(map(nlp, texts)) == expected
    assert entities(spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes()) for doc in nlp.pipe(texts)) == expected


def test_a_saved_pipeline_holds_the_model(path, texts, tmp_path):
    nlp = pipeline(model=path)
    nlp.to_disk(tmp_path / "pipeline")
    Path(path).unlink()
    copies = spacy.load(tmp_path / "pipeline"), pipeline().from_bytes(nlp.to_bytes()), pickle.loads(pickle.dumps(nlp))
    for copy in copies:
        assert entities(copy.pipe(texts)) == entities(nlp.pipe(texts))


def test_an_entity_inside_a_token_is_widened_and_keeps_its_offsets(path, texts):
    nlp = pipeline(model=path)
    [answer] = voteens.load(path).tag_documents(texts[1:2])
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words=[texts[1]], spaces=[False]))
    assert [span.text for span in doc.ents] == [texts[1]]
    assert doc.spans["voteens"].attrs["offsets"] == [[each.start, each.end] for each in answer.entities]


def test_a_component_with_no_model_says_so():
    with pytest.raises(voteens.VoteensError, match="name the model"):
        list(pipeline().pipe(["text"]))


def test_where_the_model_has_no_answer_the_labels_are_missing(tmp_path):
    def places(text):
        return None if "outage" in text else [(0, 4, "LOC")] * text.startswith("Pune")

    (tmp_path / "train.conll").write_text("".join(f"Pune B-LOC\nword{'s' * at} O\n\n" for at in range(20)))
    (tmp_path / "experiment.toml").write_text('data.train = "train.conll"\n')
    voteens.run(tmp_path / "experiment.toml", tmp_path / "run", jobs=1, recognizers={"places": places})
    nlp = pipeline()
    nlp.get_pipe("voteens").tagger = voteens.load(tmp_path / "run", recognizers={"places": places})
    with pytest.warns(UserWarning, match="no usable answer"):
        docs = list(nlp.pipe(["Pune waits", "Pune outage"]))
    assert [[token.ent_iob_ for token in doc] for doc in docs] == [["B", "O"], ["", ""]]
    facts = [doc.spans["voteens"].attrs for doc in docs]
    assert [(each["abstains"], each["unanswered_by"]) for each in facts] == [(False, []), (True, ["places"])]
