import json
from itertools import permutations
from pathlib import Path

import attrs
import pytest
from experiments import columns, write_experiment
from seqeval.metrics import f1_score

import voteens
from support import label_lists, toy_corpus, voteens_command, write_columns
from voteens import VoteensError
from voteens.base.names import match_files, names_of_files
from voteens.formats.outputs import split_name

TYPES = ("PER", "LOC", "ORG")


def expert(corpus, kind):
    """A tagger that is right about one type, and swaps the other two."""
    one, other = (name for name in TYPES if name != kind)
    return attrs.evolve(corpus, entities=corpus.entities.with_types(TYPES, {one: other, other: one}))


def write_experts(folder, corpus, ending=""):
    return [write_columns(folder / f"{kind.lower()}{ending}.txt", expert(corpus, kind)) for kind in TYPES]


def labels(corpus):
    return label_lists(corpus.entities, corpus.text)


@pytest.fixture(scope="module")
def combined(tmp_path_factory):
    folder, gold = tmp_path_factory.mktemp("combine"), toy_corpus(60)
    # With one more tagger that is always right about places, the experts can be told apart.
    places = attrs.evolve(gold, entities=gold.entities.with_types(["LOC"]))
    outputs = [*write_experts(folder, gold), write_columns(folder / "places.txt", places)]
    outputs[0].write_text("-DOCSTART- O\n\n" + outputs[0].read_text().replace("\t", " ").replace("B-", "I-"))
    done = voteens_command(
        "combine", "--gold", write_columns(folder / "gold.txt", gold), *outputs, "--output", folder / "run"
    )
    assert done.returncode == 0, done.stderr
    return folder / "run"


def test_combine_reports_the_cross_validated_score_of_its_written_predictions(combined):
    results = json.loads((combined / "results.json").read_text())
    for name, system in results["systems"].items():
        _, gold, predicted = columns((combined / f"predictions/cross_validated/{name}.conll").read_text())
        assert system["cross_validated"]["f1"] == pytest.approx(100 * f1_score(gold, predicted))
        assert "test" not in system
    assert (combined / "report.html").exists()


def test_the_vote_learns_whom_to_trust_on_which_type():
    def outputs(corpus):
        # Each is right about one type, and calls everything else by a type of its own.
        renamed = {kind: dict.fromkeys(set(TYPES) - {kind}, "ORG") for kind in TYPES}
        return {
            kind: [*label_lists(corpus.entities.with_types(TYPES, renamed[kind]), corpus.text), []] for kind in TYPES
        }

    gold, new = toy_corpus(60), toy_corpus(20, seed=1)
    model = voteens.learn_vote([*labels(gold), []], outputs(gold))
    assert model.vote(outputs(new)) == [*labels(new), []]
    with pytest.raises(VoteensError, match="voteens vote"):
        model.tag("text")
    with pytest.raises(VoteensError, match="needs the outputs of"):
        model.vote({"PER": labels(new)})


def test_vote_takes_files_by_name_in_any_order(combined, tmp_path):
    new = toy_corpus(20, seed=1)
    places = write_columns(tmp_path / "places-new.txt", attrs.evolve(new, entities=new.entities.with_types(["LOC"])))
    files = [*write_experts(tmp_path, new, "-new"), places]
    one, other = (voteens_command("vote", combined, *order).stdout for order in (files, files[::-1]))
    assert one == other
    assert f1_score(labels(new), columns(one)[1]) > max(f1_score(labels(new), labels(expert(new, k))) for k in TYPES)


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["a/out.txt", "b/out.txt"], ["a-out", "b-out"]),
        (["out.crf", "out.svm"], ["out-crf", "out-svm"]),
        (["majority.txt", "<b>.txt", "B.txt"], ["majority-2", "b", "B-2"]),
    ],
)
def test_files_get_distinct_safe_names(paths, names):
    assert names_of_files([Path(path) for path in paths]) == names


def matched(names, *paths):
    return {name: str(path) for name, path in match_files(names, [split_name(path) for path in paths]).items()}


def test_files_that_look_misplaced_or_are_too_few_are_refused():
    assert matched(["crf", "svm"], "y", "x") == {"crf": "y", "svm": "x"}
    assert matched(["crf", "svm"], "svm=crf.txt", "x") == {"svm": "crf.txt", "crf": "x"}
    with pytest.raises(VoteensError, match="in this order"):
        matched(["crf", "svm"], "svm.txt", "x.txt")
    with pytest.raises(VoteensError, match="needs 2 files"):
        matched(["crf", "svm"], "svm.txt")
    with pytest.raises(VoteensError, match="one of this model's taggers"):
        matched(["crf", "svm"], "hmm=a.txt", "b.txt")


@pytest.mark.parametrize(
    "pattern",
    [
        "predictions_of_the_model_that_was_fine_tuned_{tagger}_{split}.txt",
        "predictions_of_the_model_that_was_fine_tuned_on_{split}_by_{tagger}.txt",
        "predictionsofthemodelthatwasfinetunedon{tagger}.{split}",
        "{tagger}/{split}/out.txt",
        "{split}/{tagger}/results/of/the/run/out.txt",
        "a_folder_whose_name_is_longer_than_any_name_{tagger}/{split}.txt",
    ],
)
@pytest.mark.parametrize("taggers", [("base", "large", "small"), ("v1", "v2", "v3"), ("1", "2", "3")])
def test_files_with_long_or_equal_names_are_never_swapped(pattern, taggers):
    names = names_of_files([Path(pattern.format(tagger=tagger, split="dev")) for tagger in taggers])
    new = [pattern.format(tagger=tagger, split="test") for tagger in taggers]
    for order in permutations(new):
        assert matched(names, *order) == dict(zip(names, new, strict=True))


def test_other_tokens_are_refused_unless_aligned_by_position(tmp_path):
    gold = write_columns(tmp_path / "gold.txt", toy_corpus(20))
    outputs = write_experts(tmp_path, toy_corpus(20))
    outputs[1].write_text(outputs[1].read_text().replace(".\t", "!\t"))
    line = gold.read_text().splitlines().index(".\tO") + 1
    with pytest.raises(VoteensError, match=rf"loc.txt:{line}: 20 tokens differ"):
        voteens.combine(gold, outputs, tmp_path / "run", align="tokens")
    assert "loc" in voteens.combine(gold, outputs, tmp_path / "run", align="position").results.systems


def test_an_outside_output_votes_beside_trained_members(tmp_path):
    experiment = write_experiment(tmp_path)
    for seed, split in ((1, "dev"), (2, "test")):
        corpus = toy_corpus(90, seed, noise=0.2)
        write_columns(
            tmp_path / f"{split}.out", attrs.evolve(corpus, entities=corpus.entities.with_types(["PER", "LOC"]))
        )
    member = {"plugin": "predictions", "name": "theirs", "params": {"dev": "dev.out", "test": "test.out"}}
    run = voteens.run(experiment, tmp_path / "run", overrides={"classifiers.3": member, "tuning.folds": 2})
    assert run.results.systems["theirs"].test.precision == 100
    assert run.results.systems["span"].tuning == run.results.systems["span"].dev
    assert any("dev alone" in notice.message for notice in run.results.notices)
    assert run.results.systems[run.results.selected].kind != "classifier"
    expected = columns((run.folder / f"predictions/test/{run.results.selected}.conll").read_text())[2]
    assert columns(voteens_command("vote", run.folder, tmp_path / "test.out").stdout)[1] == expected


def test_combining_the_wnut_outputs_beats_the_best_of_them(data_root, tmp_path):
    corpus = data_root / "emerging_entities_17"
    outputs = sorted((corpus / "submissions").iterdir())
    results = voteens.combine(corpus / "emerging.test.annotated", outputs, tmp_path, align="position").results
    assert results.best_classifier == "uh_ritual"
    assert results.comparisons[0].low > 0
