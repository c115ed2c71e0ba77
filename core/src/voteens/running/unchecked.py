"""The result of a vote over text that has no gold labels, or has them only for a part. It is given no score."""

from collections.abc import Mapping

import attrs

from voteens.checks import summarise_splits
from voteens.corpus.alignment import Aligned
from voteens.corpus.corpus import Corpus
from voteens.corpus.silence import Silence, answered
from voteens.corpus.spans import Spans
from voteens.interfaces.results import Results, System
from voteens.plugins.registry import Registry
from voteens.running.evaluation import agreement, weights_of
from voteens.running.plan import Plan
from voteens.running.prediction_files import combined_file
from voteens.running.selection import Selection
from voteens.voting.member_types import cast_ballots


@attrs.frozen(eq=False)
class WholeText:
    """All that the outputs are about."""

    corpus: Corpus
    answers: Mapping[str, Aligned]
    gold: Aligned | None
    """The gold labels, if any. They abstain on the text that they do not cover."""
    is_shared_out: bool
    """Each output has only a part by design, so nobody needs to be told who lacks what."""

    def result(self, selection: Selection, name: str, plan: Plan, registry: Registry) -> tuple[Corpus, str, bytes]:
        """A system's answer, in which gold labels stand as they are; and the extension and content of its file."""
        corpus, data, answers = self.corpus, selection.data, list(self.answers.values())
        ballots = cast_ballots(answers, data.member_types, data.ballots.label_set, corpus.text, data.ballots.nesting)
        entities = selection.predict(ballots)[name] if plan.has_gold else selection.votes[name].vote.apply(ballots)
        if name == selection.selected and selection.system.calibration:
            entities = selection.system.calibration.apply(entities)
        if self.gold and (rest := self.gold.abstained) is not None:
            entities = Spans.join([answered(entities, ~rest), self.gold.entities])
            ballots = attrs.evolve(ballots, abstained=None if ballots.abstained is None else ballots.abstained & rest)
        silence = selection.silence(selection.heard_by(name), ballots, corpus.raw.owners if corpus.raw else None)
        entities = answered(attrs.evolve(entities, scores=entities.scores.round(4)), silence.tokens)
        abstains = None if silence.tokens is None else silence.tokens[corpus.text.offsets[:-1]]
        corpus = attrs.evolve(corpus, entities=entities, abstains=abstains)
        return corpus, *combined_file(corpus, Silence() if self.is_shared_out else silence, plan.task, registry)


def describe_unchecked(
    selection: Selection, answers: Mapping[str, Corpus], plan: Plan
) -> tuple[Results, Mapping[str, bytes]]:
    """`answers` are by vote. The selected one may `describe` more, and add files."""
    names, name, ballots = selection.members.names, selection.selected, selection.data.ballots
    systems = {member.name: System("classifier", settings=dict(member.settings)) for member in selection.members.listed}
    for each, tuned in selection.votes.items():
        abstained = 0 if (gaps := answers[each].abstains) is None else int(gaps.sum())
        trust = weights_of(tuned.vote.rule, names)
        systems[each] = System(tuned.spec.kind, settings=tuned.spec.settings, weights=trust, abstained=abstained)
    found = f"{len(answers[name].entities):,} {'labels' if plan.task == 'tokens' else 'entities'}"
    vote, trust, abstained = selection.votes[name].vote, systems[name].weights, systems[name].abstained
    results = Results(
        selected=name,
        best_classifier=max(trust, key=lambda member: sum(trust[member].values())),
        selected_by="nothing",
        judged_on="nothing",
        verdict=(
            f"Nothing was checked against labels: {name} combined {len(names)} outputs into {found}.",
            *([f"No output answered {abstained:,} of the sentences, so they have no answer."] if abstained else []),
        ),
        systems=systems,
        mapping=selection.mapping,
        task=plan.task,
        match=selection.match,
        data=summarise_splits({"combined": answers[name]}),
    )
    if describe := getattr(vote.voter.value, "describe", None):
        return describe(vote.rule, ballots, answers[name], results)  # type: ignore[no-any-return]
    return attrs.evolve(results, agreement=agreement(names, ballots)), {}
