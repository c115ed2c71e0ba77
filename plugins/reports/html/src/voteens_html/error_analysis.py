"""The selected system's errors: counted by kind and by type, with examples."""

from collections import Counter
from typing import get_args

import attrs

from voteens import Run
from voteens_html.examples import Example, choose_examples
from voteens_html.mistakes import Kind, Mistake, find_mistakes
from voteens_html.standings import BASES, Basis

MAX_CONFUSIONS = 8


@attrs.frozen
class Tally:
    """The errors of one kind."""

    kind: Kind
    count: int
    best_classifier_count: int
    by_type: Counter[str]
    """Each error counts under its first gold entity's type, or if it is spurious under the predicted one."""
    examples: list[Example]


@attrs.frozen
class ErrorAnalysis:
    basis: Basis
    tallies: list[Tally]
    confusions: list[tuple[tuple[str, ...], int]]
    """The commonest (gold, predicted) pairs among the type errors."""

    @property
    def by_type(self) -> Counter[str]:
        return sum((tally.by_type for tally in self.tallies), Counter())


def analyse_errors(run: Run) -> ErrorAnalysis | None:
    """On the most trustworthy split that the run has, if it has any."""
    results = run.results
    basis = next((basis for basis in BASES.values() if basis.field in run.gold), None)
    if basis is None:
        return None
    corpus = run.gold[basis.field]
    mistakes = _mistakes(run, basis.field, results.selected)
    rival = Counter(mistake.kind for mistake in _mistakes(run, basis.field, results.best_classifier))
    kinds: tuple[Kind, ...] = ("type",) if results.task == "tokens" else get_args(Kind)
    by_kind = {kind: [mistake for mistake in mistakes if mistake.kind == kind] for kind in kinds}
    tallies = [
        Tally(
            kind,
            len(of_kind),
            rival[kind],
            Counter(mistake.types[0] for mistake in of_kind),
            choose_examples(of_kind, corpus),
        )
        for kind, of_kind in by_kind.items()
    ]
    confusions = Counter(mistake.types for mistake in by_kind["type"]).most_common(MAX_CONFUSIONS)
    return ErrorAnalysis(basis, tallies, confusions)


def _mistakes(run: Run, split: str, name: str) -> list[Mistake]:
    """A sentence with no answer has none."""
    corpus = run.gold[split]
    gold = corpus.entities
    if (abstains := run.abstains.get(split, {}).get(name)) is not None:
        gold = gold[~abstains[corpus.text.sentence_ids[gold.starts]]]
    return list(find_mistakes(gold, run.predictions[split][name], nested=run.results.match == "nested"))
