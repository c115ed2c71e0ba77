import json

import attrs
import numpy as np
import pytest

import voteens
from support import toy_corpus, voteens_command, write_columns

TYPES = ("LOC", "ORG", "PER")


def tagger(corpus, seed):
    """It mistypes a tenth of the entities, and misses a tenth."""
    gold = corpus.entities.with_types(TYPES)
    mistyped, missed = np.random.default_rng(seed).random((2, len(gold))) < 0.1
    return attrs.evolve(corpus, entities=attrs.evolve(gold, type_ids=(gold.type_ids + mistyped) % 3)[~missed])


def outputs(folder, corpus):
    return [write_columns(folder / f"tagger{seed}.txt", tagger(corpus, seed)) for seed in range(5)]


def test_the_command_combines_and_saves_a_model_and_claims_no_score(tmp_path):
    gold, new = toy_corpus(200), toy_corpus(100, seed=1)
    files = outputs(tmp_path, gold)
    done = voteens_command("combine", *files, "--output", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    assert "Nothing was checked against labels" in done.stdout
    assert "F1" not in done.stdout
    assert "warning" not in done.stderr
    assert json.loads((tmp_path / "run/results.json").read_text())["judged_on"] == "nothing"
    assert "Nothing was checked" in (tmp_path / "run/report.html").read_text(encoding="utf-8")
    [combined] = (tmp_path / "run").glob("combined.*")
    assert voteens.score(gold, combined).f1 > max(voteens.score(gold, each).f1 for each in files) + 5

    done = voteens_command("vote", tmp_path / "run", *outputs(tmp_path, new), "--output", tmp_path / "voted.conll")
    assert done.returncode == 0, done.stderr
    assert voteens.score(new, tmp_path / "voted.conll").f1 > max(voteens.score(new, each).f1 for each in files) + 5


def messages(files, folder, **options):
    return " ".join(each.message for each in voteens.combine(None, files, folder, **options).results.notices)


def test_a_copy_of_an_output_is_noticed(tmp_path):
    corpus = toy_corpus(200)
    files = [*outputs(tmp_path, corpus), write_columns(tmp_path / "copy.txt", tagger(corpus, 1))]
    assert "Outputs 2 and 6, in the order given, are duplicates" in messages(files, tmp_path / "run")


@pytest.mark.parametrize("share", [1, 0.5], ids=["renamed", "beside the usual name"])
def test_another_name_for_a_type_gets_the_map_that_mends_it(tmp_path, share):
    corpus = toy_corpus(200)
    own = tagger(corpus, 9).entities.with_types([*TYPES, "GPE"])
    is_renamed = (own.type_ids == 0) & (np.random.default_rng(0).random(len(own)) < share)
    renamed = attrs.evolve(corpus, entities=attrs.evolve(own, type_ids=np.where(is_renamed, 3, own.type_ids)))
    files = [*outputs(tmp_path, corpus), write_columns(tmp_path / "other.txt", renamed)]
    assert "add --map other:GPE=LOC" in messages(files, tmp_path / "one")
    assert not messages(files, tmp_path / "two", map=["other:GPE=LOC"])


def test_a_type_that_seldom_coincides_with_another_is_not_taken_for_it(data_root, tmp_path):
    files = [data_root / f"off-the-shelf/ewt/dev/{name}.jsonl" for name in ("spacy", "bert", "distilbert")]
    said = messages(files, tmp_path / "run")
    assert all(f"--map spacy:{pair}" in said for pair in ("PERSON=PER", "GPE=LOC"))
    assert "CARDINAL=MISC" not in said
