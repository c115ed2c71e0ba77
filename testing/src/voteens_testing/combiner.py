"""Checks of a combiner, on the ballots of made-up members."""

from unittest import SkipTest

import attrs
import numpy as np

from voteens.corpus.corpus import Corpus
from voteens.corpus.scoring import score
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.combiner import Combiner
from voteens_testing import samples
from voteens_testing.common import (
    checked_vote,
    describes_itself,
    in_worker,
    parts_of,
    saved_and_read,
    unchanged,
    well_formed_rule,
)
from voteens_testing.explaining import explained


def _tuning() -> Corpus:
    return samples.learnable_corpus(120, seed=2)


def _learn(combiner: Combiner, ballots: Ballots, gold: Spans) -> VoteRule:
    return well_formed_rule(combiner.learn(ballots, gold, np.random.default_rng(0)), ballots)


def _usual_rule(combiner: Combiner) -> VoteRule:
    return _learn(combiner, samples.ballots_of(_tuning()), _tuning().entities)


def _usual_vote(combiner: Combiner) -> list[tuple[str, int, int]]:
    return list(checked_vote(combiner, _usual_rule(combiner), samples.ballots_of(samples.held_out_corpus())))


def _assert_beats_the_mean_member(combiner: Combiner, rule: VoteRule, ballots: Ballots, gold: Spans) -> None:
    found = score(gold, checked_vote(combiner, rule, ballots)).f1
    mean = float(np.mean([score(gold, member).f1 for member in ballots.members]))
    assert found > mean, f"its vote scores {found:.1f}, and members with independent errors score {mean:.1f} on average"


def declares_whether_it_needs_gold(combiner: Combiner) -> None:
    assert isinstance(combiner.needs_gold, bool), "needs_gold must be True or False"


def beats_the_mean_member(combiner: Combiner) -> None:
    new = samples.learnable_corpus(60, seed=3)
    _assert_beats_the_mean_member(combiner, _usual_rule(combiner), samples.ballots_of(new), new.entities)


def beats_the_mean_member_with_no_gold(combiner: Combiner) -> None:
    if combiner.needs_gold:
        raise SkipTest("it needs gold labels")
    ballots = samples.ballots_of(_tuning())
    rule = _learn(combiner, ballots, Spans.from_triples([]))
    _assert_beats_the_mean_member(combiner, rule, ballots, _tuning().entities)


def copes_with_bare_labels(combiner: Combiner) -> None:
    ballots = attrs.evolve(samples.ballots_of(_tuning()), text=None)
    checked_vote(combiner, _learn(combiner, ballots, _tuning().entities), ballots)


def copes_with_a_label_for_every_token(combiner: Combiner) -> None:
    corpus = samples.as_token_task(samples.held_out_corpus())
    ballots = samples.ballots_of(corpus, samples.mistyped(corpus.entities), "plain")
    checked_vote(combiner, _learn(combiner, ballots, corpus.entities), ballots)


def copes_with_few_or_silent_members_and_unknown_types(combiner: Combiner) -> None:
    corpus = samples.held_out_corpus()
    known = corpus.entities.with_types(corpus.entities.types[1:])
    nothing = known[known.starts < 0]
    for members in ([known], [known, nothing], [nothing, nothing]):
        rule = _learn(combiner, samples.ballots_of(corpus, members), corpus.entities)
        for voting in (members, [known] * len(members), [nothing] * len(members)):
            checked_vote(combiner, rule, samples.ballots_of(corpus, voting))


def votes_alike_however_sentences_are_batched(combiner: Combiner) -> None:
    rule, ballots = _usual_rule(combiner), samples.ballots_of(samples.held_out_corpus())
    whole, backwards = checked_vote(combiner, rule, ballots), np.arange(len(ballots.offsets) - 1)[::-1]
    for sentences in (backwards[::3], *backwards[:10, None]):
        some, expected = ballots.of_sentences(sentences, whole)
        found = checked_vote(combiner, rule, some)
        assert list(found) == list(expected), "a sentence's vote depends on the other sentences"
        assert np.allclose(found.scores, expected.scores), "a sentence's scores depend on the other sentences"


def survives_save_and_load(combiner: Combiner) -> None:
    rule, ballots = _usual_rule(combiner), samples.ballots_of(samples.held_out_corpus())
    loaded = attrs.evolve(rule, **saved_and_read({"weights": rule.weights, "state": rule.state}))
    before, after = (list(checked_vote(combiner, each, ballots)) for each in (rule, loaded))
    assert before == after, "a loaded rule votes otherwise: JSON has no tuples or integer keys"


def repeats_under_a_seed(combiner: Combiner) -> None:
    first, second = _usual_rule(combiner), _usual_rule(combiner)
    assert np.array_equal(first.weights, second.weights), "two rules with one seed differ: draw from `rng` alone"


def leaves_its_input_alone(combiner: Combiner) -> None:
    corpus = _tuning()
    ballots = samples.ballots_of(corpus)
    with unchanged(ballots=(ballots.members, ballots.offsets), text=parts_of(corpus.text), gold=corpus.entities):
        checked_vote(combiner, _learn(combiner, ballots, corpus.entities), ballots)


def runs_in_a_worker_process(combiner: Combiner) -> None:
    assert _usual_vote(combiner) == in_worker(_usual_vote, combiner), "another process gives a different vote"


COMBINER_CHECKS = explained(
    describes_itself,
    declares_whether_it_needs_gold,
    beats_the_mean_member,
    beats_the_mean_member_with_no_gold,
    copes_with_bare_labels,
    copes_with_a_label_for_every_token,
    copes_with_few_or_silent_members_and_unknown_types,
    votes_alike_however_sentences_are_batched,
    survives_save_and_load,
    repeats_under_a_seed,
    leaves_its_input_alone,
    runs_in_a_worker_process,
    interfaces=(Combiner,),
)
