"""The `covered` match and the curves, against counting by hand; and that settling overlaps leaves nothing bare."""

from typing import get_args

import attrs
import numpy as np
import pytest

import voteens
from voteens import Corpus, Document, Mention, Overlaps, Spans, Text
from voteens.corpus.coverage import LetterPlaces
from voteens.corpus.scoring import Match
from voteens.running.comparing import AlignedOutputs
from voteens.voting.covering import laid_over, widened
from voteens.voting.curves import Curves

WORDS = ["Mira", "राम", "a1", "-", "x.y", "Puri.", "12", "\n", "Émile"]


def documents(rng, texts, most=4):
    made = []
    for text in texts:
        places = [sorted(rng.choice(len(text) + 1, 2, replace=False).tolist()) for _ in range(rng.integers(most))]
        entities = {Mention(str(rng.choice(["A", "B"])), a, b) for a, b in places if text[a:b].strip()}
        made.append(Document(text, tuple(sorted(entities, key=lambda each: (each.start, -each.end, each.type)))))
    return made


def letters(document, entities):
    places = {at for each in entities for at in range(each.start, each.end)}
    return {at for at in places if document.text[at].isalnum() or document.text[at] == "ा"}


def characters(corpus, spans):
    places = {at for _, start, end in corpus.raw.to_characters(spans) for at in range(start, end)}
    return {at for at in places if not corpus.raw.documents[0].text[at].isspace()}


@pytest.mark.parametrize("seed", range(8))
def test_covered_is_what_counting_letters_gives(seed):
    rng = np.random.default_rng(seed)
    texts = [f"t{at} " + " ".join(rng.choice(WORDS, 6)) for at in range(20)]
    gold, found = documents(rng, texts), documents(rng, texts, most=6)
    score = voteens.score(gold, found, match="covered", on_notice=lambda _: None)
    hidden = [letters(each, each.entities) for each in found]
    covered = [[letters(g, [each]) <= own for each in g.entities] for g, own in zip(gold, hidden, strict=True)]
    right = sum(len(own & letters(g, g.entities)) for g, own in zip(gold, hidden, strict=True))
    assert (score.correct, score.gold) == (sum(map(sum, covered)), sum(map(len, covered)))
    assert score.precision == pytest.approx(100 * right / sum(map(len, hidden)))
    assert (score.clean_documents, score.documents) == (sum(map(all, covered)), 20)
    assert sum(each.correct for each in score.types.values()) == score.correct


def test_bare_labels_are_covered_token_by_token():
    score = voteens.score([["B-A", "I-A", "O", "B-A"]], [["B-B", "B-A", "B-A", "O"]], match="covered", on_notice=repr)
    assert (score.recall, score.precision) == (50, pytest.approx(200 / 3))


@pytest.mark.parametrize("policy", ["flat", "nested"])
@pytest.mark.parametrize("seed", range(30))
def test_widening_and_keeping_leave_nothing_bare_and_add_nothing(seed, policy):
    rng = np.random.default_rng(seed)
    [document] = documents(rng, [" ".join(rng.choice(["Mira", "a", "Puri"], 14))], most=9)
    short = [attrs.evolve(each, end=min(each.end, each.start + 15)) for each in document.entities]
    corpus = Corpus.from_documents([attrs.evolve(document, entities=tuple(short))])
    spans = corpus.entities
    wins = Overlaps.among(spans, policy).resolve(rng.random(len(spans)))
    covering = widened(spans, wins)
    assert characters(corpus, covering) == characters(corpus, spans)
    assert len(covering) == wins.sum()
    assert not len(Overlaps.among(covering, policy).firsts)
    top = spans[~wins].outermost()
    both = laid_over(top, spans[wins])
    assert top.found_in(both).all()
    assert characters(corpus, both) == characters(corpus, top) | characters(corpus, spans[wins])
    assert policy == "nested" or not both.nests


def simulated(rng, document_count, spread):
    """Ten one-word entities to a document, whose chances all rise or fall with that document's difficulty."""
    size = 10 * document_count
    text = Text(("w",) * 2 * size, np.arange(size + 1) * 2, {}, np.repeat(np.arange(document_count), 10))
    gold = Spans.from_triples(("A", 2 * at, 2 * at + 1) for at in range(size))
    logits = rng.normal(0, 1, size) + np.repeat(rng.normal(0, spread, document_count), 10)
    return text, gold, attrs.evolve(gold, scores=(1 / (1 + np.exp(-logits))).round(4))


def curves_of(text, gold, candidates):
    corpus = Corpus(text, gold, ("",) * text.sentence_count, np.zeros(len(text), dtype=np.int64))
    return corpus, Curves.of(candidates, gold, text, LetterPlaces.of([corpus]), None, 0)


def test_a_promise_holds_19_times_in_20_though_documents_differ():
    rng, reached = np.random.default_rng(0), []
    for _ in range(60):
        curve = curves_of(*simulated(rng, 60, spread=2))[1].get("covered", None)
        threshold = max(
            t for t, promised in zip(curve.thresholds, curve.promised_recall, strict=True) if promised >= 80
        )
        reached += [100 * np.mean(simulated(rng, 60, spread=2)[2].scores >= threshold) for _ in range(5)]
    assert 0.92 <= np.mean(np.array(reached) >= 80) < 1


@pytest.mark.parametrize("match", get_args(Match))
def test_a_curve_has_the_scores_of_its_thresholds(match):
    rng = np.random.default_rng(0)
    text, gold, candidates = simulated(rng, 12, spread=1)
    longer = attrs.evolve(candidates, ends=candidates.ends + (rng.random(len(gold)) < 0.3), types=("A", "B"))
    candidates = attrs.evolve(longer, type_ids=(rng.random(len(gold)) < 0.2).astype(np.int64))
    corpus, curves = curves_of(text, gold, candidates)
    curve = curves.get(match, None)
    for at in range(0, len(curve.thresholds), 17):
        found = attrs.evolve(corpus, entities=candidates[candidates.scores >= curve.thresholds[at]])
        outputs = AlignedOutputs.of(corpus, {"x": found}, "tokens", {"x": voteens.TypeMap()}, "entities")
        score = outputs.score("x", match)
        assert (curve.recall[at], curve.precision[at]) == pytest.approx((score.recall, score.precision), abs=0.011)
        assert curve.promised_recall[at] <= curve.recall[at]
