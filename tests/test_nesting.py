"""Nested entities, from a learner's flat views to a saved model's answers."""

import json
from itertools import combinations

import attrs
import numpy as np
import pytest

import voteens
from voteens import Ballots, Document, Entity, LabelSet, Mention, Nesting, Overlaps, Sentence, Spans
from voteens.cli.check import check
from voteens.cli.evaluate import evaluate
from voteens.cli.init import init
from voteens.cli.vote import vote
from voteens.corpus.nesting import flat_view
from voteens.models.views import join_views
from voteens_stacker import Stacker

SYLLABLES = ["ka", "lo", "mi", "ru", "te", "zo", "ba", "ni"]


def name(rng):
    return "".join(rng.choice(SYLLABLES, 5)).title()


def sentence(rng):
    """Up to three layers, and a town that is also a team."""
    who, town = name(rng), name(rng)
    tokens, triples = [
        (["mayor", "of", "Port", town, "Council", "resigned"], [("JOB", 0, 5), ("ORG", 2, 5), ("LOC", 2, 4)]),
        (["we", "joined", "Port", town, "Council", "today"], [("ORG", 2, 5), ("LOC", 2, 4)]),
        (["the", "cup", "went", "to", town], [("TEAM", 4, 5), ("LOC", 4, 5)]),
        (["Dr", who, "lives", "in", "Port", town], [("PER", 1, 2), ("LOC", 4, 6)]),
        (["nothing", "happened", who.lower()], []),
    ][rng.integers(5)]
    return Sentence(tuple(tokens), tuple(Entity(*each) for each in triples))


def sentences(count, seed):
    rng = np.random.default_rng(seed)
    return [sentence(rng) for _ in range(count)]


def triples(each):
    return [(entity.type, entity.token_start, entity.token_end) for entity in each.entities]


def write(path, listed):
    voteens.write_corpus(voteens.Corpus.from_sentences(listed), path, "jsonl")
    return path


def random_spans(rng, count=7):
    starts = rng.integers(0, 8, count)
    return Spans.from_scored(
        (str(rng.choice(["A", "B", "C"])), start, start + rng.integers(1, 5), rng.random()) for start in starts
    )


def crosses(one, other):
    return one[1] < other[1] < one[2] < other[2] or other[1] < one[1] < other[2] < one[2]


def test_each_view_is_one_layer():
    entities = Spans.from_triples([("A", 0, 6), ("B", 1, 5), ("C", 1, 2), ("D", 3, 4), ("E", 7, 8), ("F", 7, 8)])
    views = {
        view: "".join(each[0] for each in flat_view(entities, view)) for view in ("outermost", "middle", "innermost")
    }
    assert views == {"outermost": "AE", "middle": "BE", "innermost": "CDF"}


def test_a_pair_needs_two_examples_and_takes_its_commoner_order():
    twins = [("A", "B"), ("B", "A"), ("B", "A"), ("A", "C")]
    entities = Spans.from_triples((kind, at, at + 1) for at, pair in enumerate(twins) for kind in pair)
    nesting = Nesting.of(entities)
    assert nesting.pairs == (("B", "A"),)
    assert "".join(each[0] for each in nesting.ordered(entities)) == "BABABAAC"


@pytest.mark.parametrize("seed", range(20))
def test_overlaps_are_those_that_cross_or_share_an_extent_without_leave(seed):
    spans = random_spans(np.random.default_rng(seed), 12)
    found = Overlaps.among(spans, "nested", [("B", "A")])
    expected = [
        (i, j)
        for (i, one), (j, other) in combinations(enumerate(spans), 2)
        if crosses(one, other) or (one[1:] == other[1:] and {one[0], other[0]} != {"A", "B"})
    ]
    assert list(zip(found.firsts, found.seconds, strict=True)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_joined_views_lose_only_what_clashes_and_variants_do_not_mix(seed):
    rng = np.random.default_rng(seed)
    views = [[random_spans(rng).with_types(("A", "B", "C")).outermost() for _ in range(3)] for _ in range(2)]
    for variant, joined in enumerate(join_views(views, Nesting(), 11)):
        [alone] = join_views([[view[variant]] for view in views], Nesting(), 11)
        assert (list(joined), joined.scores.tolist()) == (list(alone), alone.scores.tolist())
        for entity in {*views[0][variant], *views[1][variant], *joined}:
            clashes = any(crosses(entity, each) or (each[1:] == entity[1:] and each != entity) for each in joined)
            assert (entity in list(joined)) != clashes


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a run of the recipe."""
    folder = tmp_path_factory.mktemp("nested")
    train, test = write(folder / "train.jsonl", sentences(200, 0)), write(folder / "test.jsonl", sentences(40, 1))
    init(folder / "ner.toml", [str(train)], test=[str(test)])
    voteens.run(folder / "ner.toml", folder / "run", overrides={"tuning.select": "stacker"}, jobs=1, cache=folder / "c")
    return folder


def test_the_recipe_finds_every_layer_and_both_types_of_one_extent(folder):
    run, test = voteens.open_run(folder / "run"), sentences(40, 1)
    tagged = voteens.load(run.folder).tag([each.tokens for each in test])
    assert list(map(triples, tagged)) == list(map(triples, test))
    assert list(run.predictions["test"]["stacker"]) == list(run.gold["test"].entities)
    scored = run.results.systems["stacker"].test
    assert scored.gold == sum(len(each.entities) for each in test) > scored.maximal.gold
    assert sum(each.count for each in run.results.calibration) == scored.predicted
    assert run.results.match == "nested"
    assert "nested F1" in run.results.verdict[0]
    assert run.results.systems["majority"].test.correct > scored.maximal.gold


def test_evaluate_and_check_count_inner_entities(folder, capsys):
    test = sentences(40, 1)
    evaluate(folder / "run", folder / "test.jsonl", as_json=True, target={})
    assert json.loads(capsys.readouterr().out)["gold"] == (total := sum(len(each.entities) for each in test))
    check(folder / "test.jsonl")
    [row] = (line for line in capsys.readouterr().out.splitlines() if line.startswith("Inner"))
    outermost = sum(len(Spans.from_triples(triples(each)).outermost()) for each in test)
    assert int(row.split()[-1]) == total - outermost


def test_init_leaves_nesting_off_for_a_stray_inner_entity(tmp_path):
    listed = sentences(900, 2)
    flat = [each for each in listed if len(each.entities) == 2 and each.entities[0].type == "PER"]
    stray = next(each for each in listed if triples(each)[:1] == [("ORG", 2, 5)])
    init(tmp_path / "ner.toml", [str(write(tmp_path / "train.jsonl", [*flat, stray]))])
    assert "nested = false" in (tmp_path / "ner.toml").read_text()


@pytest.mark.parametrize("nested", [True, False])
def test_a_learner_that_knows_nothing_of_nesting_takes_part(folder, tmp_path, nested):
    (tmp_path / "hmm.toml").write_text(f"[data]\ntrain = '{folder}/train.jsonl'\n[[classifiers]]\nplugin = 'hmm'\n")
    overrides = {"data.nested": nested}
    run = voteens.run(tmp_path / "hmm.toml", tmp_path / "run", overrides=overrides, jobs=1, cache=tmp_path / "c")
    [found] = voteens.load(run.folder).tag([["we", "joined", "Port", "Kaloru", "Council", "today"]])
    assert triples(found) == [("ORG", 2, 5), ("LOC", 2, 4)][: 1 + nested]
    assert any("data.nested" in each.message for each in run.results.notices) != nested


def noisy(listed, seed):
    """Each entity is missed now and then."""
    rng = np.random.default_rng(seed)
    return [attrs.evolve(s, entities=tuple(each for each in s.entities if rng.random() > 0.1)) for s in listed]


@pytest.mark.parametrize("has_gold", [True, False])
def test_outside_members_may_nest(tmp_path, has_gold):
    gold = sentences(150, 3)
    files = [write(tmp_path / f"{each}.jsonl", noisy(gold, seed)) for seed, each in enumerate("abcde")]
    right = write(tmp_path / "gold.jsonl", gold) if has_gold else None
    voteens.combine(right, files, tmp_path / "run", nested=True)
    vote(tmp_path / "run", list(map(str, files)), output=tmp_path / "voted", target={})
    for path in [tmp_path / "voted", *([] if has_gold else [tmp_path / "run" / "combined.jsonl"])]:
        voted = voteens.read_corpus(path).sentences()
        assert np.mean([triples(a) == triples(b) for a, b in zip(voted, gold, strict=True)]) > 0.95


def test_a_vote_drops_what_crosses():
    kept = Mention("A", 0, 5), Mention("B", 2, 3)
    outputs = {"a": kept, "b": kept, "c": (*kept, Mention("A", 4, 7)), "d": (Mention("A", 4, 7),), "e": kept}
    outputs = {name: [Document(f"p q r s {at}", found) for at in range(4)] for name, found in outputs.items()}
    model = voteens.learn_vote(None, outputs, nested=True)
    everywhere = dict.fromkeys(outputs, outputs["c"])
    for document in model.vote_documents(everywhere):
        assert len(document.entities) == 2
        assert ("B", 2, 3) in [(each.type, each.start, each.end) for each in document.entities]


@pytest.mark.filterwarnings("ignore:.*exactly the gold")
def test_labels_give_a_layer_at_a_time():
    outer, inner = [["B-A", "I-A", "O"], ["B-A", "I-A"]], [["O", "B-B", "O"], ["B-B", "O"]]
    outputs = {"a": outer, "b": outer, "c": inner, "d": inner}
    gold = [
        Sentence(("_",) * 3, (Entity("A", 0, 2), Entity("B", 1, 2))),
        Sentence(("_",) * 2, (Entity("A", 0, 2), Entity("B", 0, 1))),
    ]
    model = voteens.learn_vote(gold * 20, {name: each * 20 for name, each in outputs.items()}, nested=True)
    with pytest.warns(UserWarning, match="layer=1"):
        assert model.vote(outputs) == outer
    assert [model.vote(outputs, layer=layer) for layer in (0, 1)] == [outer, inner]


def test_the_stacker_judges_an_entity_by_the_type_that_holds_it():
    """The members are alike on every inner entity, which is right inside an A and wrong inside a C."""
    kinds = np.random.default_rng(0).choice(["A", "C"], 300).tolist()
    holders = [(kind, 3 * at, 3 * at + 3) for at, kind in enumerate(kinds)]
    inner = [("B", start + 1, start + 2) for _, start, _ in holders]
    gold = Spans.from_triples([*holders, *(each for each, kind in zip(inner, kinds, strict=True) if kind == "A")])
    ballots = Ballots.of([Spans.from_triples(holders + inner)] * 2, np.arange(301) * 3, LabelSet(gold.types))
    ballots, stacker = attrs.evolve(ballots, nesting=Nesting()), Stacker(prune=False)
    assert list(stacker.vote(stacker.learn(ballots, gold, np.random.default_rng(0)), ballots)) == list(gold)
