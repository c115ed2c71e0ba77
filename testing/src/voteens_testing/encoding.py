"""Checks of a vote encoding, on the ballots of made-up members."""

from unittest import SkipTest

import attrs
import numpy as np

from voteens.base.arrays import Floats
from voteens.corpus.scoring import score
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.encoding import Encoding, VoteSpace
from voteens.interfaces.optimizer import Problem
from voteens.toolkit.breeding import Breeder
from voteens_testing import samples
from voteens_testing.common import (
    brief,
    checked_vote,
    describes_itself,
    in_worker,
    is_pair,
    saved_and_read,
    unchanged,
    well_formed_rule,
)
from voteens_testing.explaining import explained
from voteens_testing.samples import ballots_of


def _candidates(space: VoteSpace) -> Floats:
    """The starts, both corners, and some at random."""
    assert isinstance(space, VoteSpace), f"space must return a voteens.VoteSpace, not {brief(space)}"
    problem = Problem(space.lower, space.upper, lambda genes: genes, space.binary)
    starts = problem.starts if space.starts is None else space.starts
    return np.vstack([starts, space.lower, space.upper, Breeder(problem, np.random.default_rng(0)).first(8)])


def _vote(encoding: Encoding, rule: VoteRule, ballots: Ballots) -> Spans:
    voted = encoding.vote(well_formed_rule(rule, ballots), ballots.of_members(rule.members))
    assert isinstance(voted, Spans), f"vote must return voteens.Spans, not {brief(voted)}"
    return voted


def _rules(encoding: Encoding, ballots: Ballots, gold: Spans) -> list[VoteRule]:
    space = encoding.space(ballots, gold)
    return [space.rule(genes) for genes in _candidates(space)]


def _assert_counts_are_true(encoding: Encoding, ballots: Ballots, gold: Spans) -> None:
    space = encoding.space(ballots, gold)
    candidates = _candidates(space)
    counts = space.count(candidates)
    assert is_pair(counts) and all(np.shape(each) == (len(candidates),) for each in counts), (  # noqa: PT018
        f"count must return two arrays, the right and the proposed entities of each candidate, not {brief(counts)}"
    )
    for genes, *counted in zip(candidates, *counts, strict=True):
        scored = score(gold, _vote(encoding, space.rule(genes), ballots))
        alone = [count[0] for count in space.count(genes[None])]
        assert counted == alone, "a candidate's counts depend on the other candidates"
        assert counted == [scored.correct, scored.predicted], (
            f"count says {counted[0]} right of {counted[1]}, but the vote has {scored.correct} of {scored.predicted}"
        )


def describes_its_genes(encoding: Encoding) -> None:
    corpus = samples.held_out_corpus()
    space = encoding.space(ballots_of(corpus), corpus.entities)
    candidates = _candidates(space)
    assert np.isfinite(candidates).all(), "the bounds and starts must be finite"
    assert ((candidates >= space.lower) & (candidates <= space.upper)).all(), "the starts must lie within the bounds"
    assert not space.binary or np.isin(candidates, (0, 1)).all(), "binary bounds and starts must be 0 or 1"
    assert encoding.has_loss == (space.loss is not None), "has_loss must say whether the space has a loss"
    for rule in map(space.rule, candidates):
        assert rule.weights.shape == (len(rule.members), len(rule.classes)), "weights must be [members, classes]"


def counts_what_its_vote_finds(encoding: Encoding) -> None:
    corpus = samples.held_out_corpus()
    _assert_counts_are_true(encoding, ballots_of(corpus), corpus.entities)
    _assert_counts_are_true(encoding, ballots_of(corpus, scheme="iob1"), corpus.entities)


def counts_a_label_for_every_token(encoding: Encoding) -> None:
    corpus = samples.as_token_task(samples.held_out_corpus())
    _assert_counts_are_true(encoding, ballots_of(corpus, samples.mistyped(corpus.entities), "plain"), corpus.entities)


def copes_with_few_or_silent_members_and_unknown_types(encoding: Encoding) -> None:
    corpus = samples.held_out_corpus()
    known = corpus.entities.with_types(corpus.entities.types[1:])
    nothing = known[known.starts < 0]
    for members in ([known], [known, nothing], [nothing, nothing]):
        _assert_counts_are_true(encoding, ballots_of(corpus, members), corpus.entities)


def can_follow_members_that_are_always_right(encoding: Encoding) -> None:
    corpus = samples.held_out_corpus()
    ballots = ballots_of(corpus, [corpus.entities] * 3)
    votes = [list(_vote(encoding, rule, ballots)) for rule in _rules(encoding, ballots, corpus.entities)]
    assert list(corpus.entities) in votes, "no start, corner or random candidate finds what all members agree on"


def votes_for_entities_that_do_not_overlap(encoding: Encoding) -> None:
    tuning, new = samples.held_out_corpus(), samples.learnable_corpus(40, seed=3)
    for rule in _rules(encoding, ballots_of(tuning), tuning.entities):
        checked_vote(encoding, rule, ballots_of(new))


def votes_alike_however_sentences_are_batched(encoding: Encoding) -> None:
    corpus = samples.held_out_corpus()
    ballots = ballots_of(corpus)
    for rule in _rules(encoding, ballots, corpus.entities):
        some, expected = ballots.of_sentences(
            np.arange(corpus.text.sentence_count)[::-3], _vote(encoding, rule, ballots)
        )
        assert list(_vote(encoding, rule, some)) == list(expected), "a sentence's vote depends on the other sentences"


def survives_save_and_load(encoding: Encoding) -> None:
    corpus = samples.held_out_corpus()
    ballots = ballots_of(corpus)
    for rule in _rules(encoding, ballots, corpus.entities):
        loaded = attrs.evolve(rule, **saved_and_read({"weights": rule.weights, "state": rule.state}))
        assert list(_vote(encoding, loaded, ballots)) == list(_vote(encoding, rule, ballots)), "a loaded rule differs"


def gives_the_true_gradient_of_its_loss(encoding: Encoding) -> None:
    corpus = samples.held_out_corpus()
    space = encoding.space(ballots_of(corpus), corpus.entities)
    if space.loss is None:
        raise SkipTest("it has no loss")
    rng, width = np.random.default_rng(0), space.upper - space.lower
    genes = space.lower + width * rng.uniform(0.4, 0.6, len(width))
    assert is_pair(space.loss(genes)), "loss must return the loss and its gradient"
    for step in 1e-4 * width * rng.normal(size=(3, len(width))):
        measured = (space.loss(genes + step)[0] - space.loss(genes - step)[0]) / 2
        assert np.isclose(space.loss(genes)[1] @ step, measured, rtol=0.02), "the gradient is not the loss's slope"


def leaves_its_input_alone(encoding: Encoding) -> None:
    corpus = samples.held_out_corpus()
    ballots = ballots_of(corpus)
    with unchanged(ballots=(ballots.members, ballots.offsets), gold=corpus.entities):
        space = encoding.space(ballots, corpus.entities)
        with unchanged(genes=(candidates := _candidates(space))):
            space.count(candidates)
            _vote(encoding, space.rule(candidates[-1]), ballots)


def runs_in_a_worker_process(encoding: Encoding) -> None:
    assert _votes(encoding) == in_worker(_votes, encoding), "another process gives a different vote"


def _votes(encoding: Encoding) -> list[list[tuple[str, int, int]]]:
    corpus = samples.held_out_corpus()
    ballots = ballots_of(corpus)
    return [list(_vote(encoding, rule, ballots)) for rule in _rules(encoding, ballots, corpus.entities)]


ENCODING_CHECKS = explained(
    describes_itself,
    describes_its_genes,
    counts_what_its_vote_finds,
    counts_a_label_for_every_token,
    copes_with_few_or_silent_members_and_unknown_types,
    can_follow_members_that_are_always_right,
    votes_for_entities_that_do_not_overlap,
    votes_alike_however_sentences_are_batched,
    survives_save_and_load,
    gives_the_true_gradient_of_its_loss,
    leaves_its_input_alone,
    runs_in_a_worker_process,
    interfaces=(Encoding,),
)
