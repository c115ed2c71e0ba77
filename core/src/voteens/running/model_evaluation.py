"""Scoring a saved model on a labelled corpus."""

from pathlib import Path
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import Bools
from voteens.base.errors import VoteensError
from voteens.checks import summarise_splits
from voteens.checks.outputs import same_as_gold_notices
from voteens.corpus.corpus import Corpus
from voteens.corpus.scoring import Match, Score, counted, score_every_match
from voteens.corpus.spans import Spans
from voteens.corpus.type_map import TypeMap
from voteens.interfaces.results import Results, Run, System
from voteens.interfaces.target import OperatingPoint, Promise
from voteens.models.confidence import brier_score, reliability
from voteens.models.engine import Engine
from voteens.models.tagged import Tagged
from voteens.running.comparing import AlignedOutputs


@attrs.frozen(eq=False)
class ModelEvaluation:
    engine: Engine
    gold: Corpus
    """Its labelled sentences, with their types mapped as the model's training data was."""
    outputs: AlignedOutputs
    unanswered: int
    """How many more sentences there were, which are left out because a member of the model gave no answer."""
    seen: float | None
    """The percentage of the file's sentences that the model learned from, which are left out. An old one cannot say."""
    with_seen: AlignedOutputs | None
    """The outputs with the sentences that the model has seen put back, if there are any."""
    point: OperatingPoint | None
    batches: list[Tagged]
    is_scored: Bools  # For each sentence of `batches`, whether it is in `gold`.

    @classmethod
    def of(
        cls, engine: Engine, gold: Corpus, type_map: TypeMap, min_confidence: float, point: OperatingPoint | None = None
    ) -> Self:
        system = engine.contents.system
        # The model's own types are kept, as the file may have been mapped already.
        gold = engine.contents.prepared(gold.labelled(), engine.contents.types, engine.registry)
        scored = [name for name in engine.contents.types if type_map.new_type(name) in gold.entities.type_counts()]
        engine = attrs.evolve(engine, contents=engine.contents.keeping_only(scored))
        record = engine.contents.seen
        is_seen = record.among(gold) if record else np.zeros(gold.text.sentence_count, dtype=bool)
        if is_seen.all():
            raise VoteensError(
                f"{gold.files[0]}: the model was trained or tuned on 100% of these sentences, so there is no unseen "
                "text to score. Give other text, or see the held-out scores in the run's report."
            )
        found, shifts, is_left = [], [0], np.zeros(len(gold.text), dtype=bool)
        for each in (batches := list(engine.tag(gold.documents(with_sentences=True), min_confidence, point))):
            found.append(each.entities)
            shifts.append(shifts[-1] + len(each.batch.text))
            if (gaps := each.silence.incomplete) is not None:
                is_left[shifts[-2] : shifts[-1]] = gaps
        tagged = attrs.evolve(gold, entities=Spans.join(found, shifts[:-1]))
        is_answered = ~is_left[gold.text.offsets[:-1]]
        if not (is_scored := is_answered & ~is_seen).any():
            raise VoteensError("a recognizer gave no answer for any sentence, so there is nothing to score.")

        def aligned(is_kept: Bools) -> tuple[Corpus, AlignedOutputs]:
            right, output = (each if is_kept.all() else each.select(np.flatnonzero(is_kept)) for each in (gold, tagged))
            right, name = attrs.evolve(right, notices=gold.notices), system.name
            return right, AlignedOutputs.of(right, {name: output}, "characters", {name: type_map}, engine.task)

        unseen, outputs = aligned(is_scored)
        perfect = same_as_gold_notices(unseen.entities, outputs.outputs[system.name], system.name)
        outputs = attrs.evolve(outputs, notices=tuple(each for each in outputs.notices if each not in perfect))
        seen = 100 * float(is_seen.mean()) if record else None
        with_seen = aligned(is_answered)[1] if seen else None
        unanswered = int((~is_answered & ~is_seen).sum())
        return cls(engine, unseen, outputs, unanswered, seen, with_seen, point, batches, is_scored)

    def overlap(self, match: Match) -> str:
        """A sentence for the user on what was left out because the model had seen it, if anything was or may be."""
        if self.seen is None:
            return "This older model keeps no record of its text, so this is a test only if it was not trained on it."
        if self.with_seen is None:
            return ""
        return (
            f"The model was trained or tuned on {self.seen:.3g}% of the sentences, so the score is of the rest. "
            f"With them, F1 is {self.with_seen.score(self.name, match).f1:.2f}."
        )

    @property
    def name(self) -> str:
        return self.engine.contents.system.name

    @property
    def shortfall(self) -> str:
        """A sentence for the user on why this is not the score of the whole file. Empty if it is."""
        total = self.unanswered + self.gold.text.sentence_count
        left = f"A recognizer gave no answer for {self.unanswered:,} of {total:,} sentences"
        return f"{left}, so the score is incomplete: it is of the rest alone." if self.unanswered else ""

    @property
    def promises(self) -> list[tuple[Promise, float]]:
        """Each promise with what was achieved here. One about a type that does not occur is left out."""
        if not self.point:
            return []
        overall = self.outputs.score(self.name, self.point.match)
        scores: dict[str | None, Score] = {name: each for name, each in overall.types.items() if each.gold}
        scores[None] = overall
        return [(each, getattr(scores[each.type], each.measure)) for each in self.point.promises if each.type in scores]

    def as_run(self) -> Run:
        """What a report needs: one system, and the gold corpus as its test set."""
        contents, found = self.engine.contents, self.outputs.outputs[self.name]
        match = contents.system.match
        score, gold = score_every_match(self.gold.entities, found, match), counted(self.gold.entities, match)
        low, high = self.outputs.standings(match).intervals[self.name]
        measure = "accuracy" if self.engine.task == "tokens" else "F1"
        calibrated: Spans | None = counted(found, match) if contents.system.calibration and len(found) else None
        results = Results(
            selected=self.name,
            best_classifier=self.name,
            selected_by="nothing",
            judged_on="test",
            verdict=(
                f"{self.name} scores {score.f1:.2f} {measure} (95% interval {low:.2f} to {high:.2f}).",
                *(f"Asked for {each}, it reaches {achieved:.2f}." for each, achieved in self.promises),
                *filter(None, [self.shortfall, self.overlap(match)]),
            ),
            systems={self.name: System("classifier", test=score)},
            calibration=reliability(calibrated, gold) if calibrated else (),
            brier=brier_score(calibrated, gold) if calibrated else None,
            curves=contents.system.curves.for_report() if contents.system.curves else {},
            task=self.engine.task,
            match=match,
            language=contents.language,
            right_to_left=self.engine.registry.language(contents.language).right_to_left,
            data=summarise_splits({"test": self.gold}),
            notices=self.outputs.notices,
            experiment={"model": self.engine.origin, "gold": list(dict.fromkeys(self.gold.files))},
        )
        return Run(Path(), results, {"test": self.gold}, {"test": {self.name: found}})
