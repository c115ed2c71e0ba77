"""What a study keeps of each run."""

from typing import Self

import attrs
import numpy as np

from voteens import Ints, Run, Spans, Text, without_copies
from voteens_study.trials import Trial

BLOCKS = 25
_LEAST_DOCUMENTS = 8


@attrs.frozen
class Scored:
    """One system in one run. Scores are percentages, on the test set unless they say otherwise."""

    precision: float
    recall: float
    f1: float
    tuning_f1: float
    """On the data that votes are tuned on."""
    blocks: tuple[tuple[int, int], ...]
    """For each block of the test set: the right entities, and the gold and the predicted ones together."""
    objectives: tuple[str, ...] = ()
    """What it maximised, if it is a search."""
    history: tuple[tuple[int, tuple[float, ...]], ...] = ()
    """The best tuning value of each objective after so many evaluations."""

    @property
    def evaluations(self) -> int | None:
        """How many its search used. None if it is no search, or its optimizer had no budget and did not say."""
        return self.history[-1][0] if self.history else None


@attrs.frozen
class Outcome:
    """One run of a study."""

    variant: str
    size: float
    seed: int
    folder: str
    """The run's own, within the study's."""
    train_sentences: int
    train_tokens: int
    selected: str
    best_member: str
    systems: dict[str, Scored]
    """Every member and vote, by name."""
    notices: tuple[tuple[str, str], ...]
    """The message and the place of each of the run's warnings."""
    fingerprint: str

    @classmethod
    def of(cls, trial: Trial, run: Run) -> Self:
        results, train, blocks = run.results, run.results.data["train"], _block_of_sentence(run.gold["test"].text)
        systems = {
            name: Scored(
                system.test.precision,
                system.test.recall,
                system.test.f1,
                system.tuning.f1,
                _counts_by_block(run, name, blocks),
                system.objectives,
                tuple((step.evaluations, step.best) for step in system.history),
            )
            for name, system in results.systems.items()
            if system.test
        }
        return cls(
            trial.variant,
            trial.size,
            trial.seed,
            trial.folder.as_posix(),
            train.sentences,
            train.tokens,
            results.selected,
            results.best_classifier,
            systems,
            tuple((notice.message, notice.place) for notice in results.notices),
            trial.fingerprint,
        )

    @property
    def score(self) -> Scored:
        """That of the selected system."""
        return self.systems[self.selected]


def _block_of_sentence(text: Text) -> Ints:
    """Blocks keep documents and copies together. They go by letters, since two runs may cut the text differently."""
    originals, places, longest_whole = without_copies(text, text.sentence_count // _LEAST_DOCUMENTS)
    letters_before = np.cumsum([0, *map(len, originals.tokens)])[originals.offsets]
    firsts = np.flatnonzero(np.diff(originals.documents, prepend=originals.documents[0] - 1))
    lengths = np.diff(firsts, append=originals.sentence_count)
    is_cut = np.repeat(lengths > longest_whole, lengths)
    leaders = np.where(is_cut, np.arange(originals.sentence_count), np.repeat(firsts, lengths))
    return np.asarray(BLOCKS * letters_before[leaders] // letters_before[-1])[places]


def _counts_by_block(run: Run, name: str, blocks: Ints) -> tuple[tuple[int, int], ...]:
    corpus, abstains = run.gold["test"], run.abstains.get("test", {}).get(name)
    gold, found = (
        each.distinct() if run.results.match == "nested" else each.outermost()
        for each in (corpus.entities, run.predictions["test"][name])
    )

    def count(entities: Spans) -> Ints:
        sentences = corpus.text.sentence_ids[entities.starts]
        return np.bincount(blocks[sentences if abstains is None else sentences[~abstains[sentences]]], minlength=BLOCKS)

    return tuple(zip(count(found[found.found_in(gold)]).tolist(), (count(gold) + count(found)).tolist(), strict=True))
