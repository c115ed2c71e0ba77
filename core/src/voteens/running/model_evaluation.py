"""Scoring a saved model on a labelled corpus."""

from pathlib import Path
from typing import Self

import attrs
import numpy as np

from voteens.base.errors import Notice, VoteensError
from voteens.checks import summarise_splits
from voteens.checks.outputs import same_as_gold_notices
from voteens.corpus.corpus import Corpus
from voteens.corpus.scoring import counted, score_every_match
from voteens.corpus.spans import Spans
from voteens.corpus.type_map import TypeMap
from voteens.interfaces.results import Results, Run, System
from voteens.models.confidence import brier_score, reliability
from voteens.models.engine import Engine
from voteens.running.comparing import AlignedOutputs


@attrs.frozen(eq=False)
class ModelEvaluation:
    engine: Engine
    gold: Corpus
    """Its labelled sentences, with their types mapped as the model's training data was."""
    outputs: AlignedOutputs
    unanswered: int
    """How many more sentences there were, which are left out because a member of the model gave no answer."""

    @classmethod
    def of(cls, engine: Engine, gold: Corpus, type_map: TypeMap, min_confidence: float) -> Self:
        system = engine.contents.system
        # The model's own types are kept, as the file may have been mapped already.
        gold = engine.contents.prepared(gold.labelled(), system.label_set.types)
        found, shifts, is_left = [], [0], np.zeros(len(gold.text), dtype=bool)
        for each in engine.tag(gold.documents(with_sentences=True), min_confidence):
            found.append(each.entities)
            shifts.append(shifts[-1] + len(each.batch.text))
            if (gaps := each.silence.incomplete) is not None:
                is_left[shifts[-2] : shifts[-1]] = gaps
        tagged = attrs.evolve(gold, entities=Spans.join(found, shifts[:-1]))
        kept = np.flatnonzero(~is_left[gold.text.offsets[:-1]])
        if unanswered := gold.text.sentence_count - len(kept):
            if not len(kept):
                raise VoteensError("a recognizer gave no answer for any sentence, so there is nothing to score.")
            gold, tagged = attrs.evolve(gold.select(kept), notices=gold.notices), tagged.select(kept)
        outputs = AlignedOutputs.of(gold, {system.name: tagged}, "characters", {system.name: type_map}, engine.task)
        perfect = same_as_gold_notices(gold.entities, outputs.outputs[system.name], system.name)
        suspect = Notice("the model makes no mistake here. Was it trained on these sentences?", gold.files[0])
        notices = tuple(suspect if each in perfect else each for each in outputs.notices)
        return cls(engine, gold, attrs.evolve(outputs, notices=notices), unanswered)

    @property
    def name(self) -> str:
        return self.engine.contents.system.name

    @property
    def shortfall(self) -> str:
        """Why this is not the score of the whole file, if it is not."""
        total = self.unanswered + self.gold.text.sentence_count
        left = f"A recognizer gave no answer for {self.unanswered:,} of {total:,} sentences"
        return f"{left}, so the score is incomplete: it is of the rest alone." if self.unanswered else ""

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
                *filter(None, [self.shortfall]),
                "This is a test only if the model was not trained, tuned or chosen on these sentences.",
            ),
            systems={self.name: System("classifier", test=score)},
            calibration=reliability(calibrated, gold) if calibrated else (),
            brier=brier_score(calibrated, gold) if calibrated else None,
            task=self.engine.task,
            match=match,
            language=contents.language,
            right_to_left=self.engine.registry.language(contents.language).right_to_left,
            data=summarise_splits({"test": self.gold}),
            notices=self.outputs.notices,
            experiment={"model": self.engine.origin, "gold": list(dict.fromkeys(self.gold.files))},
        )
        return Run(Path(), results, {"test": self.gold}, {"test": {self.name: found}})
