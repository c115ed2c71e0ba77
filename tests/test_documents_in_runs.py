"""Documents with offsets, other type names and abstentions, through run, combine, vote and tag."""

import json
import re

import attrs
import numpy as np
import pytest
from ballots import random_ballots, slow_token_vote
from experiments import write_experiment
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import voteens
from support import toy_corpus, write_columns
from voteens import Document, Mention, VoteensError
from voteens.cli import app
from voteens.voting.baselines import SpanMajority
from voteens.voting.encodings import RealVote, SpanVote
from voteens.voting.token_rules import member_f1

OTHER_NAMES = {"PER": "PERSON", "LOC": "GPE", "ORG": "COMPANY"}


def documents(sentences=60, seed=0):
    """Every place ends inside its word, before `pur`."""

    def cut(mention):
        return Mention(mention.type, mention.start, mention.end - 3 * (mention.type == "LOC"))

    plain = toy_corpus(sentences, seed).documents()
    return [Document(each.text, tuple(map(cut, each.entities)), f"d{at}") for at, each in enumerate(plain)]


def keeping(given, names):
    return [
        attrs.evolve(
            each, entities=tuple(attrs.evolve(m, type=names[m.type]) for m in each.entities if m.type in names)
        )
        for each in given
    ]


def write(path, given):
    path.write_text("".join(json.dumps(each.to_dict()) + "\n" for each in given))
    return path


def bare(records):
    return [(r.get("id"), r["text"], [(e["type"], e["start"], e["end"]) for e in r["entities"]]) for r in records]


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def two_halves(folder, given):
    """Together, and under their own names, they are right about everything."""
    folder.mkdir(exist_ok=True)
    people = keeping(given, {"PER": "PERSON", "ORG": "COMPANY"})
    return [
        write(folder / "people.jsonl", people),
        write(folder / "places.jsonl", keeping(given, {"LOC": "GPE"})[::-1]),
    ]


@pytest.fixture(scope="module")
def combined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    return voteens.combine(write(folder / "gold.jsonl", documents()), two_halves(folder, documents()), folder / "run")


def test_combine_learns_other_names_and_scores_by_characters(combined):
    results = combined.results
    assert results.mapping == {"people": {"COMPANY": "ORG", "PERSON": "PER"}, "places": {"GPE": "LOC"}}
    assert results.systems["places"].cross_validated.precision == 100
    assert results.systems[results.selected].cross_validated.f1 == 100
    assert "GPE" in (combined.folder / "report.html").read_text()


def test_a_run_over_documents_opens_again(combined):
    opened = voteens.open_run(combined.folder)
    assert opened.results == combined.results
    for name, entities in combined.predictions["cross_validated"].items():
        assert opened.predictions["cross_validated"][name].found_in(entities).sum() == len(entities)


def test_vote_gives_a_record_for_each_document_with_its_id_and_offsets(combined, tmp_path):
    new = [*documents(15, seed=1), Document("", (), "empty")]
    records = [json.loads(line) for line in command("vote", combined.folder, *two_halves(tmp_path, new)).splitlines()]
    assert bare(records) == bare(each.to_dict() for each in new)
    assert all(0 < entity["confidence"] <= 1 for record in records for entity in record["entities"])


def test_vote_keeps_the_offsets_of_outputs_that_also_have_tokens(combined, tmp_path):
    new, outputs = documents(15, seed=1), two_halves(tmp_path, documents(15, seed=1))
    for path in outputs:
        records = [json.loads(line) for line in path.read_text().splitlines()]
        for record in records:
            record["ents"] = [{"label": each.pop("type"), **each} for each in record.pop("entities")]
            record["tokens"] = [{"start": t.start(), "end": t.end()} for t in re.finditer(r"\S+", record["text"])]
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    voted = map(json.loads, command("vote", combined.folder, *outputs).splitlines())
    assert [found[1:] for found in bare(voted)] == [found[1:] for found in bare(each.to_dict() for each in new)]


def test_a_document_that_each_output_lacks_is_kept_from_the_other(combined):
    new = documents(6, seed=2)
    outputs = {"people": keeping(new[:2] + new[3:], OTHER_NAMES), "places": keeping(new[:4] + new[5:], OTHER_NAMES)}
    with pytest.warns(UserWarning, match="abstains|ignored"):
        voted = voteens.load(combined.folder).vote_documents(outputs)
    assert [each.id for each in voted] == [each.id for each in new]


def test_python_learns_a_vote_over_documents_and_a_map_overrides_what_it_would_learn():
    gold, new = documents(), documents(10, seed=1)

    def outputs(given):
        return {"a": keeping(given, OTHER_NAMES), "b": keeping(given, {"PER": "PER"})}

    assert bare(d.to_dict() for d in voteens.learn_vote(gold, outputs(gold)).vote_documents(outputs(new))) == bare(
        d.to_dict() for d in new
    )
    without_places = voteens.learn_vote(gold, outputs(gold), map={"a:GPE": "O"}).vote_documents(outputs(new))
    assert {each.type for document in without_places for each in document.entities} == {"PER", "ORG"}
    with pytest.raises(VoteensError, match="no type 'PLACE'"):
        voteens.learn_vote(gold, outputs(gold), map=["GPE=PLACE"])


def test_a_vote_that_scores_zero_is_an_error_with_a_hint():
    wrong = [attrs.evolve(each, entities=(Mention("X", len(each.text) - 1, len(each.text)),)) for each in documents()]
    with pytest.raises(VoteensError, match=r"scores 0 .* the taggers' are X"):
        voteens.learn_vote(documents(), {"a": wrong, "b": wrong})


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    write(folder / "train.jsonl", toy_corpus(150).documents())
    write(folder / "test.jsonl", documents(30, seed=1))
    (folder / "e.toml").write_text(
        'data = {train = "train.jsonl", test = "test.jsonl"}\n'
        '[[classifiers]]\nplugin = "crf"\nparams.algorithm = "adagrad"\n'
    )
    return voteens.run(folder / "e.toml", folder / "run")


def test_a_run_is_scored_on_the_offsets_as_given_and_its_model_agrees(trained):
    score = trained.results.systems["crf-1"].test
    assert score.types["PER"].f1 > 90
    assert score.types["LOC"].correct == 0 < score.types["LOC"].predicted
    written = map(json.loads, (trained.folder / "predictions/test/crf-1.jsonl").read_text().splitlines())
    tagged = map(json.loads, command("tag", trained.folder, trained.folder.parent / "test.jsonl").splitlines())
    assert bare(tagged) == bare(written)


def test_every_offset_indexes_the_string_that_was_given(trained):
    line = "the dr kamoji went near ritapur . " * 600
    texts = ["", f"🙂 said\r\ndr kamoji .\n\n{line}", " \n", line]
    tagged = list(voteens.load(trained.folder).tag_documents(iter(texts)))
    assert [each.text for each in tagged] == texts
    assert [len(each.entities) for each in tagged] == [0, 1201, 0, 1200]
    assert {each.text[m.start : m.end] for each in tagged for m in each.entities} == {"kamoji", "ritapur"}
    with pytest.raises(VoteensError, match=r"text 1 .* nan"):
        list(voteens.load(trained.folder).tag_documents(["a", float("nan")]))


def test_tag_gives_a_record_for_each_line_when_asked_for_spans(trained, tmp_path):
    (tmp_path / "in.txt").write_text("dr kamoji went. Then near ritapur .\n\nnothing\n")
    records = map(json.loads, command("tag", trained.folder, tmp_path / "in.txt", "--to", "spans").splitlines())
    assert [[entity["text"] for entity in record["entities"]] for record in records] == [["kamoji", "ritapur"], [], []]


def with_outside(folder, names, test_names=None):
    for seed, split, renamed in ((1, "dev", names), (2, "test", test_names or names)):
        corpus = toy_corpus(90, seed, noise=0.2)
        entities = corpus.entities.with_types(sorted(set(renamed.values())), renamed)
        write_columns(folder / f"{split}.out", attrs.evolve(corpus, entities=entities))
    member = {"plugin": "predictions", "name": "theirs", "params": {"dev": "dev.out", "test": "test.out"}}
    return {
        "classifiers": [{"plugin": "hmm"}, member],
        "ensembles": [{}],
        "data.language": "hindi",
        "data.tagset": "coarse",
    }


def test_an_outside_members_test_output_has_no_say_in_the_model(tmp_path):
    experiment, names = write_experiment(tmp_path), {"PER": "PERSON", "LOC": "GPE"}
    first = voteens.run(experiment, tmp_path / "a", overrides=with_outside(tmp_path, names))
    stray = voteens.run(
        experiment, tmp_path / "b", overrides=with_outside(tmp_path, names, {"PER": "AAA", "ORG": "GPE"})
    )
    assert (stray.folder / "model.voteens").read_bytes() == (first.folder / "model.voteens").read_bytes()
    assert {kind for each in stray.predictions["test"].values() for kind in each.type_counts()} <= {"PER", "LOC", "ORG"}
    assert first.results.mapping == {"theirs": {"GPE": "LOC", "PERSON": "PER"}}
    assert first.results.systems["theirs"].test.precision == 100


def test_a_map_may_name_an_outside_members_types(tmp_path):
    overrides = with_outside(tmp_path, {"PER": "PERSON"}) | {"data.map": {"PERSON": "PER"}}
    run = voteens.run(write_experiment(tmp_path), tmp_path / "run", overrides=overrides)
    assert not [notice for notice in run.results.notices if "data.map" in notice.message]
    assert run.results.systems["theirs"].test.types["PER"].f1 == 100


def abstaining(seed, members):
    """Each member is silent on some sentences."""
    ballots, gold = random_ballots(seed, members)
    silent = np.random.default_rng(seed).random((members, len(ballots.offsets) - 1)) < 0.4
    abstained = np.repeat(silent, np.diff(ballots.offsets), axis=1)
    left = tuple(member[~own[member.starts]] for member, own in zip(ballots.members, abstained, strict=True))
    return voteens.Ballots(left, ballots.offsets, ballots.label_set, abstained=abstained), gold, silent


@given(st.integers(0, 10**6), st.integers(2, 5))
def test_a_vote_with_abstentions_is_the_vote_of_those_that_answered(seed, members):
    ballots, gold, silent = abstaining(seed, members)
    space = RealVote().space(ballots, gold)
    rule = space.rule(np.random.default_rng(seed).random(len(space.lower)))
    by_token = RealVote().vote(rule, ballots)
    by_span = SpanVote().vote(SpanMajority().learn(ballots, gold, None), ballots)
    for sentence, column in enumerate(silent.T):
        present = np.flatnonzero(~column)
        alone, token_vote = ballots.of_sentences(np.array([sentence]), by_token)
        alone = alone.of_members(present)
        proposed = [span for member in alone.members for span in member]
        expected = (
            slow_token_vote(alone, rule.weights[present], member_f1(ballots, gold)[present]) if len(present) else []
        )
        assert list(token_vote) == expected
        assert set(ballots.of_sentences(np.array([sentence]), by_span)[1]) == {
            s for s in proposed if 2 * proposed.count(s) > len(present)
        }


@pytest.mark.parametrize("encoding", [RealVote(), SpanVote()])
@given(st.integers(0, 10**6))
def test_fitness_counts_what_the_vote_finds_with_abstentions(encoding, seed):
    ballots, gold, _ = abstaining(seed, 4)
    space = encoding.space(ballots, gold)
    genes = np.random.default_rng(seed).uniform(space.lower, space.upper)
    voted = encoding.vote(space.rule(genes), ballots)
    assert [each[0] for each in space.count(genes[None])] == [voted.found_in(gold).sum(), len(voted)]
