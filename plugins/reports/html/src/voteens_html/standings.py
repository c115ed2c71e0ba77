"""Which scores a run has, how far each can be trusted, and the order of the systems."""

from typing import Literal, Self

import attrs

from voteens import Results, Score, System


@attrs.frozen
class Basis:
    """What a score was measured on."""

    field: Literal["test", "cross_validated", "dev", "tuning"]
    title: str
    where: str
    """Completes "scored ..."."""
    held_out: bool
    meaning: str

    @property
    def trust(self) -> str:
        return "held out" if self.held_out else "in-sample for votes"

    def score(self, system: System) -> Score | None:
        """None where the system was not scored so, or there was nothing to score it against."""
        score: Score | None = getattr(system, self.field)
        return score if score and (score.gold or score.predicted) else None


BASES: dict[str, Basis] = {
    basis.field: basis
    for basis in (
        Basis("test", "Test", "on the test set", True, "Nothing was trained, tuned or chosen on these sentences."),
        Basis(
            "cross_validated",
            "Cross-validated",
            "in cross-validation",
            True,
            "Each part of the tuning data is scored by a vote that was tuned on the other parts. The selection rests "
            "on this score, which makes it a little kind to the winner.",
        ),
        Basis("dev", "Dev", "on the dev set", False, "The dev set is part of the tuning data."),
        Basis(
            "tuning",
            "Tuning",
            "on the tuning data",
            False,
            "Votes learn their weights from these sentences, so this score flatters them.",
        ),
    )
}


@attrs.frozen
class Difference:
    system: str
    against: str
    difference: float
    low: float
    high: float
    p_value: float | None


@attrs.frozen
class Standings:
    """A run's systems, best first on the basis that the verdict rests on."""

    results: Results
    basis: Basis
    side_bases: tuple[Basis, ...]
    """The other bases that have something to add."""
    names: tuple[str, ...]

    @classmethod
    def of(cls, results: Results) -> Self:
        basis, systems = BASES[results.judged_on], results.systems

        def scores(on: Basis) -> list[float | None]:
            return [score.f1 if (score := on.score(system)) else None for system in systems.values()]

        # With one fold the tuning data is the dev set, and two equal columns would only puzzle.
        side_bases = tuple(
            other
            for other in BASES.values()
            if other is not basis
            and any(f1 is not None for f1 in scores(other))
            and not (other.field == "dev" and scores(other) == scores(BASES["tuning"]))
        )
        f1_of = dict(zip(systems, scores(basis), strict=True))
        return cls(results, basis, side_bases, tuple(sorted(systems, key=lambda name: -(f1_of[name] or 0))))

    @property
    def measure(self) -> str:
        return "accuracy" if self.results.task == "tokens" else "F1"

    @property
    def selection_basis(self) -> Basis:
        return BASES[self.results.selected_by]

    @property
    def repeat_basis(self) -> Basis:
        return BASES["test" if self.basis.field == "test" else "tuning"]

    @property
    def members(self) -> list[str]:
        return [name for name in self.names if self.results.systems[name].kind == "classifier"]

    @property
    def votes(self) -> list[str]:
        return [name for name in self.names if self.results.systems[name].kind != "classifier"]

    @property
    def repeated(self) -> list[str]:
        """The systems that were repeated, the best mean first."""
        means = {name: system.repeats.mean for name, system in self.results.systems.items() if system.repeats}
        return sorted(means, key=lambda name: -means[name])

    @property
    def pairs(self) -> list[Difference]:
        """The differences over the repeats, turned so that the selected system is on the left."""
        return [
            Difference(pair.against, pair.system, -pair.difference, -pair.high, -pair.low, pair.p_value)
            if pair.against == self.results.selected
            else Difference(pair.system, pair.against, pair.difference, pair.low, pair.high, pair.p_value)
            for pair in (self.results.anova.pairs if self.results.anova else ())
        ]

    @property
    def featured(self) -> list[str]:
        """The selected system, and those that the verdict sets it against."""
        results = self.results
        rivals = (comparison.against for comparison in results.comparisons)
        return list(dict.fromkeys([results.selected, results.best_classifier, *rivals]))

    @property
    def types(self) -> list[str]:
        """The types of the gold entities or of any system's, the most frequent in the gold ones first."""
        scores = filter(None, map(self.score, self.names))
        counts = {name: of_type.gold for score in scores for name, of_type in score.types.items()}
        return sorted(counts, key=lambda name: (-counts[name], name))

    def score(self, name: str) -> Score | None:
        return self.basis.score(self.results.systems[name])
