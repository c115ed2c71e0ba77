"""What a run found. `Results` is `results.json`, field for field. Scores are percentages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

from voteens.base.arrays import Bools
from voteens.base.errors import Notice
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import Task
from voteens.corpus.scoring import NO_SCORE, Match, Score
from voteens.corpus.sentences import Entity
from voteens.corpus.significance import Anova, Comparison
from voteens.corpus.spans import Spans

RESULTS_FORMAT = 3


@attrs.frozen
class FrontPoint:
    """One solution of a search, scored on the tuning data."""

    precision: float
    recall: float
    f1: float
    chosen: bool
    genes: tuple[float, ...]


@attrs.frozen
class Step:
    """A search's best value of each objective after so many evaluations."""

    evaluations: int
    best: tuple[float, ...]


@attrs.frozen
class Repeats:
    """A system's score in each repeat, on test data if there is any and else on tuning data."""

    precision: tuple[float, ...]
    recall: tuple[float, ...]
    f1: tuple[float, ...]
    mean: float
    """The mean F1 over the repeats. `deviation` is its standard deviation."""
    deviation: float


@attrs.frozen
class System:
    """A member or a vote. Everything but `repeats` is of the first repeat."""

    kind: Literal["classifier", "baseline", "ensemble"]
    tuning: Score = NO_SCORE
    """Its score on the tuning data, which is too high for a vote, since it learned there. Zero with no gold labels."""
    cross_validated: Score | None = None
    """Its score on the tuning data, with each part voted on by a rule that was tuned on the other parts."""
    dev: Score | None = None
    test: Score | None = None
    settings: dict[str, Any] = attrs.field(factory=dict)
    weights: dict[str, dict[str, float]] = attrs.field(factory=dict)
    """A vote's trust in each member on each class."""
    objectives: tuple[str, ...] = ()
    front: tuple[FrontPoint, ...] = ()
    history: tuple[Step, ...] = ()
    repeats: Repeats | None = None
    mapping: dict[str, dict[str, dict[str, float]]] = attrs.field(factory=dict)
    """What a vote learned of type names: by member and its own type, the share that is each of the gold types."""
    abstained: int = attrs.field(default=0, kw_only=True)
    """How many sentences of `judged_on` it has no answer for. Each of its scores is on those that it answered."""


@attrs.frozen
class Cost:
    """How fast a trained member or a recognizer is, and how much it adds to the selected system."""

    tokens_a_second: float | None
    loss: float
    """The points of F1 that the selected system would lose on the tuning data if it did not vote."""
    is_in_model: bool
    """Whether the model runs it. A recognizer that does not vote is still run if a trained member reads its answers."""


@attrs.frozen
class Voter:
    """An output in a run with no gold labels. Its scores are against the other outputs' vote, or None if unknown."""

    name: str
    narrow: str = ""
    """Why it was taken to be narrow, so that its silence is no vote against. Empty for a general one."""
    records: int = 0
    entities: int = 0
    precision: float | None = None
    recall: float | None = None
    worst_type: str | None = None
    """The type that it most often gets wrong or misses."""


@attrs.frozen
class SplitSummary:
    sentences: int
    tokens: int
    types: dict[str, int]
    """The number of outermost entities of each type."""
    unseen_entities: float | None = None
    """The share of the outermost entities whose words are never an entity in the training set."""
    repeated: int = attrs.field(default=0, kw_only=True)
    """How many of the sentences are copies of earlier ones."""
    inexpressible: float | None = attrs.field(default=None, kw_only=True)
    """If it came with offsets, the percentage of its entities that are not whole tokens of one sentence."""
    inner: dict[str, int] = attrs.field(factory=dict, kw_only=True)
    """The number of inner entities of each type."""


@attrs.frozen
class CalibrationBin:
    """The selected system's entities whose confidence falls in one tenth of the range. These are shares of 1."""

    count: int
    confidence: float
    precision: float


@attrs.frozen
class Curve:
    """What the selected system gave in cross-validation at each threshold on its candidates' chances, lowest first."""

    thresholds: tuple[float, ...]
    recall: tuple[float, ...]
    precision: tuple[float, ...]
    promised_recall: tuple[float, ...]
    """What new text of the same kind will reach about 19 times in 20. The highest is the most that can be asked for."""
    promised_precision: tuple[float, ...]


@attrs.frozen(kw_only=True)
class Results:
    format: int = RESULTS_FORMAT
    selected: str
    best_classifier: str
    selected_by: Literal["tuning", "cross_validated", "nothing"]
    """The score that chose `selected`. With no gold labels it is `nothing`; `best_classifier` is the most trusted."""
    judged_on: Literal["test", "cross_validated", "tuning", "nothing"]
    """Which scores `comparisons`, `oracle_recall`, `agreement` and `calibration` are about."""
    verdict: tuple[str, ...]
    """What won, by how much and how sure that is, in plain sentences."""
    systems: dict[str, System]
    comparisons: tuple[Comparison, ...] = ()
    """Paired bootstrap intervals of the selected system against the best classifier and the majority vote."""
    oracle_recall: float = 0.0
    agreement: dict[str, dict[str, float]] = attrs.field(factory=dict)
    """F1 of each member against each other one, on the text that both answered. With none, the pair is left out."""
    overall_agreement: tuple[float, float, float] | None = None
    """The F1 of all pairs of outputs together, and the two ends of its 95% interval. Only with no gold labels."""
    voters: tuple[Voter, ...] = ()
    """The outputs that were combined, most reliable first. Only with no gold labels."""
    calibration: tuple[CalibrationBin, ...] = ()
    brier: float | None = None
    """The mean squared gap between an entity's confidence and whether it is right, from 0 to 1. Lower is better."""
    curves: dict[str, Curve] = attrs.field(factory=dict)
    """The curve over all types for the `covered` and the `maximal` match. The model has one for each match and type."""
    mapping: dict[str, dict[str, str]] = attrs.field(factory=dict)
    """By member, the type that each of its own names stands for in its scores and the baselines; `O` for none."""
    costs: dict[str, Cost] = attrs.field(factory=dict)
    """Each member's speed and what it adds, by name. Only in a run with recognizers."""
    anova: Anova | None = None
    task: Task = "entities"
    match: Match = "maximal"
    """What all the scores, intervals and confidences count: the outermost entities or, if `nested`, all."""
    language: str | None = None
    right_to_left: bool = False
    data: dict[str, SplitSummary] = attrs.field(factory=dict)
    notices: tuple[Notice, ...] = ()
    experiment: dict[str, Any] = attrs.field(factory=dict)
    """The resolved settings."""
    versions: dict[str, str] = attrs.field(factory=dict)


@attrs.frozen
class Doubt:
    """A change to the gold labels of `run.splits[split]` that a plugin suggests. `sentence` counts from 0."""

    split: str
    sentence: int
    kind: Literal["missed", "spurious", "type", "boundary", "inconsistent"]
    labelled: tuple[Entity, ...]
    suggested: tuple[Entity, ...]


@attrs.frozen(eq=False)
class Run:
    """A finished run. The splits are `dev` and, if there is one, `test`; after `combine`, `cross_validated`."""

    folder: Path
    results: Results
    gold: Mapping[str, Corpus] = attrs.field(repr=False)
    """The gold labels of each scored split."""
    predictions: Mapping[str, Mapping[str, Spans]] = attrs.field(repr=False)
    """Each system's entities, by split and then by system."""
    splits: Mapping[str, Corpus] = attrs.field(factory=dict, kw_only=True, repr=False)
    """Every labelled split, `train` too, with its files and lines. Format 1 kept only those of `gold`."""
    candidates: Mapping[str, Spans] = attrs.field(factory=dict, kw_only=True, repr=False)
    """By split, all that any member proposed, with the chance that it is right as its score. They may overlap.

    No member was trained on the sentence, so `train` has them only if the run had folds.
    """
    abstains: Mapping[str, Mapping[str, Bools]] = attrs.field(factory=dict, kw_only=True, repr=False)
    """Which sentences a system has no answer for, by split and then by system. One that answered all is left out."""
    doubts: tuple[Doubt, ...] = attrs.field(default=(), kw_only=True, repr=False)
    """Gold labels that may be wrong, for reports to show. Commands' `doubts(run)` give them. They are not stored."""
