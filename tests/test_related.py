"""Related data teaches the members that it helps, and reaches nothing else."""

import tomllib
import zipfile

import attrs
import numpy as np
import pytest
from typer.testing import CliRunner

import voteens
from support import toy_corpus, write_columns
from voteens import Corpus, Entity, Language, Sentence, TypeMap, VoteensError
from voteens.cli import app
from voteens.corpus.alignment import Aligned
from voteens.experiment.dataset import load_dataset
from voteens.experiment.loading import load_experiment
from voteens.features.recognized import Recognized, with_answers
from voteens.plugins.registry import Registry
from voteens.running.fitting import TrainingData

EXPERIMENT = """
classifiers = [
    { plugin = "crf", params = { algorithm = "adagrad" }, features = { context = [0, 0], prefix = 0, suffix = 0 } },
    { plugin = "hmm" },
]
tuning = { folds = 2 }

[data]
train = "train.txt"
test = "test.txt"
"""
NAMES = [f"{first}{second}" for first in "bcdfghjklmnpqrstvwxz" for second in ("a", "e", "i", "o", "u", "y")]


def vocabulary_corpus(sentences, seed):
    """Nothing but the word itself tells a name, so a tagger is as good as the number of words that it has met."""
    rng, made = np.random.default_rng(seed), []
    kinds = np.random.default_rng(0).choice(["PER", "LOC", "", ""], len(NAMES))
    for words in rng.integers(len(NAMES), size=(sentences, 4)):
        entities = tuple(Entity(str(kinds[word]), 2 * at, 2 * at + 1) for at, word in enumerate(words) if kinds[word])
        made.append(Sentence(tuple(token for word in words for token in (NAMES[word], ",")), entities))
    return Corpus.from_sentences(made)


def shuffled(corpus):
    label_set, offsets = voteens.LabelSet(corpus.entities.types), corpus.text.offsets
    labels = np.random.default_rng(0).permutation(label_set.encode(corpus.entities, offsets))
    return attrs.evolve(corpus, entities=label_set.decode(labels, offsets))


@pytest.fixture
def experiment(tmp_path):
    write_columns(tmp_path / "train.txt", vocabulary_corpus(30, 1))
    write_columns(tmp_path / "test.txt", vocabulary_corpus(60, 2))
    (tmp_path / "ner.toml").write_text(EXPERIMENT)
    return tmp_path / "ner.toml"


def entries(experiment, corpora, **keys):
    for at, corpus in enumerate(corpora):
        write_columns(experiment.parent / f"related{at}.txt", corpus)
    return {"data.related": [{"path": f"related{at}.txt", **keys} for at in range(len(corpora))]}


def run_with(experiment, *corpora):
    folder = experiment.parent
    return voteens.run(
        experiment, folder / "run", overrides=entries(experiment, corpora), jobs=1, cache=folder / "cache"
    )


def dataset_with(experiment, corpus, overrides=None, **keys):
    registry, overrides = Registry.discover(), entries(experiment, [corpus], **keys) | (overrides or {})
    return load_dataset(load_experiment(experiment, overrides, registry), registry)


def test_useful_data_is_learned_and_harmful_data_changes_nothing(experiment):
    private = Corpus.from_sentences([Sentence(("call", "9876501234", "or", "zelda@hyrule.org"), ())] * 3)
    useful = Corpus.from_sentences([*vocabulary_corpus(200, 3).sentences(), *private.sentences()])
    alone = run_with(experiment).results

    harmed = run_with(experiment, shuffled(useful)).results
    assert {name: each.test for name, each in harmed.systems.items()} == {n: s.test for n, s in alone.systems.items()}
    assert sum("related data does not help" in notice.message for notice in harmed.notices) == 2

    # The first file has the same name as before and other labels, which the cache must notice.
    run = run_with(experiment, useful, shuffled(vocabulary_corpus(200, 4)))
    assert run.results.data == alone.data
    for name in ("crf", "hmm"):
        taught, untaught = (each.systems[f"{name}-1"] for each in (run.results, alone))
        assert taught.settings["related"] == [0]
        assert taught.test.f1 > untaught.test.f1 + 10
        assert taught.tuning.gold == untaught.tuning.gold
    tagged = Corpus.from_sentences(voteens.load(run.folder).tag(run.gold["test"].text.sentences()))
    assert list(tagged.entities) == list(run.predictions["test"][run.results.selected])
    with zipfile.ZipFile(run.folder / "model.voteens") as model:
        content = b"".join(map(model.read, model.namelist()))
    assert b"call" in content
    assert b"9876501234" not in content
    assert b"zelda" not in content


def test_copies_of_any_split_are_left_out_however_they_are_cased(experiment):
    new, own = list(vocabulary_corpus(20, 3).sentences()), [vocabulary_corpus(30, 1), vocabulary_corpus(60, 2)]
    copies = [attrs.evolve(s, tokens=tuple(map(str.upper, s.tokens))) for each in own for s in each.sentences()]
    dataset = dataset_with(experiment, Corpus.from_sentences([*copies, *new]))
    assert list(dataset.related[0].text.sentences()) == [each.tokens for each in new]
    assert any("90 sentences are also in your own data" in notice.message for notice in dataset.notices)


def test_types_are_mapped_and_those_that_train_lacks_are_not_learned(experiment):
    renamed = TypeMap({"PER": "person", "LOC": "place"}).apply(vocabulary_corpus(20, 3))
    dataset = dataset_with(experiment, renamed, map={"person": "PER"})
    assert dataset.related[0].entities.type_counts() == {"PER": renamed.entities.type_counts()["person"]}
    assert any("train has no place" in notice.message for notice in dataset.notices)
    inherited = dataset_with(experiment, renamed, {"data.map": {"place": "LOC"}})
    assert list(inherited.related[0].entities.type_counts()) == ["LOC"]
    with pytest.raises(VoteensError, match=r"related0.txt: .* none of your types.*\(LOC, PER\)"):
        dataset_with(experiment, renamed)


def test_in_the_tokens_task_a_sentence_with_a_strange_label_is_left_out(experiment):
    (experiment.parent / "train.txt").write_text("".join(f"{name}\tNOUN\nruns\tVERB\n\n" for name in NAMES[:20]))
    (experiment.parent / "other.txt").write_text("cats\tNOUN\nsleep\tVERB\n\nold\tADJ\ncats\tNOUN\n")
    overrides = {"data.task": "tokens", "data.test": 0.0, "data.related": [{"path": "other.txt"}]}
    assert dataset_with(experiment, toy_corpus(1), overrides).related[0].text.tokens == ("cats", "sleep")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"path": "absent.txt"}, "absent.txt"),
        ({"language": "hindu"}, "hindi"),
        ({"tagset": "coarse"}, "comes from a language"),
        ({"wieght": 2}, "unknown key"),
    ],
)
def test_a_faulty_entry_is_refused_by_its_key(experiment, keys, message):
    with pytest.raises(VoteensError, match=rf"data\.related.*{message}"):
        dataset_with(experiment, toy_corpus(5), **keys)


def test_related_text_has_no_answer_from_a_recognizer():
    own, related = toy_corpus(10), toy_corpus(5, seed=1)
    text = with_answers(own.text, {"tagger": Aligned(own.entities)})
    data = TrainingData(text, own.entities, np.zeros(10), {}, Language(), 0, None, ((related.text, related.entities),))
    joined, entities, corpora = data.with_related(text, own.entities)
    assert list(entities) == [*own.entities, *related.entities.moved(len(text))]
    assert corpora.tolist() == [0] * 10 + [1] * 5
    labels = next(Recognized().features(joined, Recognized().fit(joined, Language())))
    assert {labels.values[row] for row in labels.rows[len(text) :]} == {"?"}


def test_init_writes_it_and_check_describes_it(experiment, monkeypatch):
    monkeypatch.chdir(experiment.parent)
    write_columns(experiment.parent / "it's.txt", vocabulary_corpus(77, 3))
    assert (
        not CliRunner().invoke(app, ["init", "sub/new.toml", "--train", "train.txt", "--related", "it's.txt"]).exit_code
    )
    assert tomllib.loads((experiment.parent / "sub/new.toml").read_text())["data"]["related"] == [{"path": "it's.txt"}]
    lines = CliRunner().invoke(app, ["check", "sub/new.toml"]).output.splitlines()
    assert any(line.rstrip().endswith("related 0") for line in lines)
    assert any(line.split()[:1] + line.split()[-1:] == ["Sentences", "77"] for line in lines)
