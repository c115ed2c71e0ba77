"""What a run is to do once its members have spoken, whether an experiment file or a command said so."""

from typing import Any, Self

import attrs

from voteens.corpus.labels import Task
from voteens.experiment.loading import Experiment
from voteens.experiment.schema import TuningSettings
from voteens.plugins.registry import Plugin
from voteens.voting.vote import VoteSpec


@attrs.frozen
class Plan:
    seed: int
    task: Task
    ensembles: tuple[VoteSpec, ...]
    tuning: TuningSettings
    plugins: tuple[Plugin, ...]
    """The plugins whose versions the results give."""
    language: str | None = None
    rules: tuple[str, ...] = ()
    experiment: dict[str, Any] = attrs.field(factory=dict)
    """The resolved experiment file, if there is one."""
    has_gold: bool = True

    @classmethod
    def of(cls, experiment: Experiment) -> Self:
        data = experiment.data
        return cls(
            experiment.seed,
            data.task,
            experiment.ensembles,
            experiment.tuning,
            tuple(experiment.plugins()),
            data.language,
            data.rules,
            experiment.settings(),
        )
