"""What each released format stored still opens, whole, and predicts the same."""

import json
from pathlib import Path

import attrs
import pytest

import voteens
from support import ROOT, voteens_command

FORMAT_1, FORMAT_2, FORMAT_3 = (ROOT / f"tests/fixtures/format-{version}" for version in (1, 2, 3))


def triples(sentences):
    return list(voteens.Corpus.from_sentences(sentences).entities)


@pytest.mark.parametrize("name", ["span-vote", "token-vote", "tokens-task"])
def test_what_format_1_stored_still_opens_and_predicts_the_same(name):
    folder = FORMAT_1 / name
    run = voteens.open_run(folder)
    stored = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    assert {name: system.test.f1 for name, system in run.results.systems.items()} == {
        name: system["test"]["f1"] for name, system in stored["systems"].items()
    }
    sentences = [attrs.evolve(sentence, entities=()) for sentence in run.gold["test"].sentences()]
    assert triples(voteens.load(folder).tag(sentences)) == list(run.predictions["test"][run.results.selected]) != []


@pytest.mark.parametrize(("name", "split"), [("span-vote", "dev"), ("combined", "cross_validated")])
def test_a_folder_of_format_1_gives_the_splits_that_it_scored_with_their_lines_and_candidates(name, split):
    run = voteens.open_run(FORMAT_1 / name)
    corpus, candidates = run.splits[split], run.candidates[split]
    rows = Path(corpus.files[0]).read_text(encoding="utf-8").split("\n")
    assert tuple(rows[line - 1].split("\t")[0] for line in corpus.lines) == corpus.text.tokens
    members = [name for name, system in run.results.systems.items() if system.kind == "classifier"]
    assert set(candidates) == {entity for name in members for entity in run.predictions[split][name]}
    assert 0 < candidates.scores.min() < candidates.scores.max() < 1


def test_what_combine_stored_in_format_1_still_opens_and_votes_the_same():
    folder, outputs = FORMAT_1 / "combined", FORMAT_1 / "span-vote/predictions/test"
    results = voteens.open_run(folder).results
    assert results.systems[results.selected].cross_validated.f1 == pytest.approx(80.81, abs=0.005)
    done = voteens_command("vote", folder, *(outputs / f"{name}.conll" for name in ("hmm-1", "crf-1", "maxent-1")))
    assert done.stdout == (FORMAT_1 / "combined-vote.conll").read_text(encoding="utf-8")


def expected(name, fixtures=FORMAT_2):
    return list(map(json.loads, (fixtures / f"expected/{name}.jsonl").read_text(encoding="utf-8").splitlines()))


def assert_alike(found, stored):
    found, stored = ([record["entities"] for record in records] for records in (found, stored))
    assert any(stored)
    assert found == [[pytest.approx(entity, abs=2e-4) for entity in entities] for entities in stored]


@pytest.mark.parametrize("name", ["hindi", "documents", "combined", "no-gold"])
def test_a_run_folder_of_format_2_opens_with_every_system(name):
    stored = json.loads((FORMAT_2 / name / "results.json").read_text(encoding="utf-8"))
    results = voteens.open_run(FORMAT_2 / name).results
    assert (results.selected, list(results.systems)) == (stored["selected"], list(stored["systems"]))


@pytest.mark.parametrize(("name", "sentences"), [("hindi", 63), ("documents", 110)])
def test_format_2_keeps_its_sentences_and_predictions_and_tags_raw_text_the_same(name, sentences):
    run = voteens.open_run(FORMAT_2 / name)
    assert run.splits["train"].text.sentence_count == sentences
    assert run.splits["train"].entities.found_in(run.candidates["train"]).mean() > 0.7
    found = run.predictions["test"][run.results.selected].found_in(run.gold["test"].entities)
    assert found.sum() == run.results.systems[run.results.selected].test.correct
    tagged = voteens.load(run.folder).tag_documents(record["text"] for record in expected(name))
    assert_alike([document.to_dict() for document in tagged], expected(name))


@pytest.mark.parametrize("name", ["combined", "no-gold"])
def test_what_combine_stored_in_format_2_votes_the_same(name):
    done = voteens_command("vote", FORMAT_2 / name, *FORMAT_2.glob("outputs/*.conll"), "--to", "spans")
    assert_alike(map(json.loads, done.stdout.splitlines()), expected(name))


@pytest.mark.parametrize(("name", "target"), [("forms", {}), ("forms-recall-90", {"recall": 90})])
def test_a_model_of_format_3_tags_documents_the_same(name, target):
    stored = expected(name, FORMAT_3)
    tagged = voteens.load(FORMAT_3 / "forms").tag_documents((record["text"] for record in stored), **target)
    assert_alike([document.to_dict() for document in tagged], stored)


def test_a_run_folder_of_format_3_keeps_its_nested_entities():
    run = voteens.open_run(FORMAT_3 / "forms")
    assert (run.results.match, len(run.splits["train"].entities)) == ("nested", 320)
    assert run.predictions["test"]["stacker"].found_in(run.gold["test"].entities).sum() == 48


def test_what_combine_stored_in_format_3_opens_and_votes_the_same():
    assert len(voteens.open_run(FORMAT_3 / "crowd").results.voters) == 5
    done = voteens_command("vote", FORMAT_3 / "crowd", *sorted(FORMAT_3.glob("outputs/*.jsonl")), "--to", "spans")
    assert_alike(map(json.loads, done.stdout.splitlines()), expected("crowd", FORMAT_3))
