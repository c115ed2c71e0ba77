"""A vote in which each member is trusted as far as the others bear it out."""

from typing import ClassVar

import attrs
import numpy as np

from voteens import Ballots, Corpus, Floats, Ints, RecipePart, RecipeRequest, Results, Spans, VoteensError, VoteRule
from voteens_consensus import annotators, pooling
from voteens_consensus.copies import group_copies
from voteens_consensus.narrowness import named, why_narrow
from voteens_consensus.phrases import learn_phrases, recall_phrases
from voteens_consensus.poll import Mask, Poll
from voteens_consensus.weighing import GOLD_WEIGHT, NEAR_VOTE, best_threshold, estimate_trust, weights_of

_PHRASE_VOICES = 5
"""A phrase's other uses weigh as much as this many usual members, at most."""
_LEAST_PRECISION = 1 / 3
"""The precision above which two general members cannot outvote a narrow one."""


@attrs.frozen
class Consensus:
    """Weighs each member by its agreement with the others on each type. It needs no gold labels."""

    needs_gold: ClassVar[bool] = False
    keeps_nesting: ClassVar[bool] = True

    narrow: tuple[str, ...] = ()
    """The members whose silence is no vote against, by names or patterns such as `rule-*`."""
    general: tuple[str, ...] = ()
    """Those whose silence is one. Any that neither names are judged by what they find."""

    @staticmethod
    def recommend(request: RecipeRequest) -> list[RecipePart]:
        return [] if request.has_gold else [RecipePart("Trusts each member as far as the others agree with it.")]

    by_person = staticmethod(annotators.by_person)
    pool = staticmethod(pooling.pool)

    def learn(self, ballots: Ballots, gold: Spans, rng: np.random.Generator) -> VoteRule:
        """`gold` is read only where `ballots.labelled` says that a part of the text has it."""
        poll = Poll.of(ballots)
        truth = _truth(poll, ballots, gold)
        groups, warnings = group_copies(poll, ballots.names)
        if len(set(groups.tolist())) < 3:
            warnings.append("With fewer than three distinct outputs, agreement cannot tell which to trust.")
        reasons = self._why_narrow(poll, ballots, groups)
        narrow = np.array([bool(each) for each in reasons])
        trust = estimate_trust(poll, groups, narrow, truth)
        state = {"groups": groups, "narrow": narrow, "reasons": reasons, "spared": _spared(poll, trust, groups, narrow)}
        rule = VoteRule(tuple(range(len(groups))), ballots.label_set.types, trust, state, warnings=tuple(warnings))
        is_shared_out = ballots.abstained is not None and (ballots.abstained.mean(axis=1) > 0.1).mean() > 0.5
        if ballots.text and ballots.label_set.has_outside and (is_shared_out or ballots.labelled is not None):
            chances = np.where(np.isnan(truth), support_of(poll, rule, ballots, 0), truth)
            phrases = learn_phrases(poll.candidates, ballots.text, chances, np.where(np.isnan(truth), 1, GOLD_WEIGHT))
            usual = np.average(trust**2, weights=poll.by_member(poll.proposed) + 1e-9)
            rule = attrs.evolve(rule, state=state | {"phrases": phrases | {"weight": float(_PHRASE_VOICES * usual)}})
        supports = (support_of(poll, rule, ballots, near_vote) for near_vote in (NEAR_VOTE, 0))
        # Where every token has a label, the best candidate wins however weak it is.
        threshold = best_threshold(poll, *supports) if ballots.label_set.has_outside else 0.0
        return attrs.evolve(rule, state={**rule.state, "threshold": threshold})

    def vote(self, rule: VoteRule, ballots: Ballots) -> Spans:
        poll = Poll.of(ballots)
        support, thresholds = support_of(poll, rule, ballots), np.full(len(poll.candidates), rule.state["threshold"])
        priority = support
        if "spared" in rule.state:
            thresholds[poll.candidate[poll.proposed & rule.state["spared"][poll.member, poll.type_ids]]] = -1
            if rule.state["narrow"].any() and np.count_nonzero(~rule.state["narrow"]) < 2:
                # Nobody can be outvoted, and one rule often finds a part of what another finds whole.
                priority = poll.candidates.ends - poll.candidates.starts + support
        kept = poll.overlaps.resolve(np.where(support > thresholds, priority, -np.inf))
        return attrs.evolve(poll.candidates, scores=support)[kept]

    def describe(
        self, rule: VoteRule, ballots: Ballots, combined: Corpus, results: Results
    ) -> tuple[Results, dict[str, bytes]]:
        """The results with what can be known of each member, and the disputes as a file."""
        from voteens_consensus.describing import describe

        poll = Poll.of(ballots)
        return describe(poll, support_of(poll, rule, ballots), rule, ballots, combined, results)

    def _why_narrow(self, poll: Poll, ballots: Ballots, groups: Ints) -> list[str]:
        reasons = why_narrow(poll, ballots, groups)
        if not (self.narrow or self.general):
            return reasons
        narrow, general = (named(patterns, ballots.names) for patterns in (self.narrow, self.general))
        if (both := narrow & general).any():
            raise VoteensError(f"{ballots.names[both.argmax()]} is named as both narrow and general. Choose one.")
        return ["as asked" if narrow[at] else "" if general[at] else each for at, each in enumerate(reasons)]


def support_of(poll: Poll, rule: VoteRule, ballots: Ballots, near_vote: float = NEAR_VOTE) -> Floats:
    """The weighted share in favour of each candidate, which stands for the chance that it is right."""
    narrow = rule.state.get("narrow", np.zeros(poll.member_count, dtype=bool))
    weights = weights_of(poll, rule.weights, rule.state["groups"], narrow)
    above, below = poll.by_candidate(weights * (poll.proposed + near_vote * poll.nearly)), poll.by_candidate(weights)
    if ballots.text and (phrases := rule.state.get("phrases")):
        shares, sureness = recall_phrases(phrases, poll.candidates, ballots.text)
        above, below = above + phrases["weight"] * sureness * shares, below + phrases["weight"] * sureness
    # Rounded, so that the order of a sum cannot settle a tie.
    return np.asarray((above / below).round(9))


def _truth(poll: Poll, ballots: Ballots, gold: Spans) -> Floats:
    """1 or 0 for each candidate in text that has gold labels, and NaN for the others."""
    if ballots.labelled is None:
        return np.full(len(poll.candidates), np.nan)
    return np.where(ballots.labelled[poll.candidates.starts], poll.candidates.found_in(gold), np.nan)


def _spared(poll: Poll, trust: Floats, groups: Ints, narrow: Mask) -> Mask:
    """`[members, types]`: whose entities need no support, because too few general members could speak against them."""
    is_judge = ~narrow & (groups == np.arange(len(groups)))
    judges = np.count_nonzero(poll.by_member(poll.proposed)[is_judge], axis=0)
    if_narrow = (judges < 2) | ((judges == 2) & (trust >= _LEAST_PRECISION))
    return np.asarray(np.where(narrow[:, None], if_narrow, is_judge.sum() < 3))
