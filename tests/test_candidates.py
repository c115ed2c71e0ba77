"""What a run keeps for finding wrong labels, and what a model says of the entities that it rejects."""

import attrs
import numpy as np
import pytest

import voteens
from support import ROOT

DATA = ROOT / "examples/quickstart"
MEMBER = '[[classifiers]]\nplugin = "svm"\nparams = { lean = [0.5, 1] }\n'
VOTE = '[[ensembles]]\nname = "vote"\n[tuning]\nfolds = 2\ncross_validate = true\nselect = "vote"\n'


def run(folder, test=DATA / "test.conll", rest=VOTE):
    folder.mkdir(exist_ok=True)
    (folder / "e.toml").write_text(f"[data]\ntrain = '{DATA / 'dev.conll'}'\ntest = '{test}'\n{MEMBER}{rest}")
    return voteens.run(folder / "e.toml", folder / "run", jobs=1)


@pytest.fixture(scope="module")
def voted(tmp_path_factory):
    return run(tmp_path_factory.mktemp("voted"))


def test_a_run_folder_keeps_every_split_with_its_lines_and_candidates(voted):
    opened = voteens.open_run(voted.folder)
    lines = (DATA / "dev.conll").read_text(encoding="utf-8").split("\n")
    train = opened.splits["train"]
    assert [lines[line - 1].split()[0] for line in train.lines] == list(train.text.tokens)
    for split in ("train", "dev", "test"):
        assert list(opened.splits[split].sentences()) == list(voted.splits[split].sentences())
        assert list(opened.candidates[split]) == list(voted.candidates[split])
    candidates = opened.candidates["train"]
    right = candidates.found_in(train.entities)
    assert 0 < right.mean() < 1
    assert candidates.scores.mean() == pytest.approx(right.mean(), abs=0.05)
    assert candidates.scores[right].mean() > candidates.scores[~right].mean() + 0.2


def test_no_candidate_depends_on_a_test_label(voted, tmp_path):
    test = voteens.read_corpus(DATA / "test.conll")
    few = attrs.evolve(test, entities=test.entities[np.arange(5)])
    voteens.write_corpus(few, tmp_path / "test.conll", "conll")
    for split, candidates in run(tmp_path, tmp_path / "test.conll").candidates.items():
        assert list(candidates) == list(voted.candidates[split])
        assert candidates.scores.tolist() == voted.candidates[split].scores.tolist()


@pytest.mark.parametrize(
    "rest",
    [VOTE, VOTE.replace("[tuning]", 'combiner = "stacker"\n[tuning]'), '[tuning]\nselect = "svm-1"\n'],
    ids=["a vote", "the stacker", "one member"],
)
def test_a_models_candidates_hold_its_entities_and_rejected_ones(voted, tmp_path, rest):
    model = voteens.load(voted.folder if rest == VOTE else run(tmp_path, rest=rest).folder)
    texts = ["", *(" ".join(tokens) for tokens in voted.splits["test"].text.sentences())]
    pairs = list(model.candidates(texts))
    assert [document for document, _ in pairs] == list(model.tag_documents(texts))
    assert all(set(document.entities) <= set(candidates) for document, candidates in pairs)
    assert any(len(document.entities) < len(candidates) for document, candidates in pairs)
    assert model.script == "Devanagari"


def test_a_damaged_split_file_is_named(voted, tmp_path):
    (run(tmp_path).folder / "sentences-dev.zip").write_bytes(b"PK")
    with pytest.raises(voteens.VoteensError, match=r"sentences-dev\.zip: this is no longer"):
        voteens.open_run(tmp_path / "run")
