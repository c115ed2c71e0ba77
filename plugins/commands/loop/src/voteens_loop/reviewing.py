"""Ranking labelled sentences by how likely they are to be wrong, from the votes that a run has kept."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Self

import attrs
import numpy as np

from voteens import Corpus, Entity, Ints, Notice, Run, Spans, Text, VoteensError
from voteens_loop.edits import Edits
from voteens_loop.elsewhere import NO_TYPE, Uses
from voteens_loop.findings import Fault, FaultKind, Finding
from voteens_loop.runs import AnyPath, Notify, chosen_splits, gold_splits, opened, warn
from voteens_loop.sentences import sentence_documents

_LEAST_ODDS = 0.02
_FURTHER_ODDS = 0.1
"""Of a second fault in a sentence. One that is less likely would only spoil the suggestion."""


def review(
    run: Run | AnyPath, *, top: int | None = None, split: str | None = None, on_notice: Notify | None = None
) -> list[Finding]:
    """The sentences with a doubtful label, most suspect first. The test set is left out unless it is the `split`."""
    run, notify = opened(run), on_notice or warn
    if top is not None and top < 1:
        raise VoteensError(f"--top must be at least 1, not {top}.")
    splits = gold_splits(run)
    names = _with_votes(run, chosen_splits(run, split, notify), notify, is_told=split is not None)
    # The other splits are evidence of how words are usually labelled, but test labels shape no training label.
    whole = _Whole.of({name: each for name, each in splits.items() if name != "test" or name in names})
    candidates = Spans.join([_candidates(run, name) for name in names], [whole.starts[n] for n in names])
    types = sorted({*whole.corpus.entities.types, *candidates.types})
    corpus = attrs.evolve(whole.corpus, entities=whole.corpus.entities.with_types(types))
    edits = Edits.of(corpus, candidates.with_types(types), Uses.of(corpus.text, corpus.entities.outermost()))
    is_asked = np.isin(whole.split_of(edits.new.starts), names) & (edits.odds >= _LEAST_ODDS)
    if run.results.task == "tokens":
        is_asked &= edits.new.type_ids != NO_TYPE
    ranked = sorted(_by_sentence(edits, np.flatnonzero(is_asked), corpus.text), key=lambda own: -edits.odds[own].sum())
    if not ranked:
        notify(Notice("no label is in doubt.", str(run.folder)))
    return _findings(attrs.evolve(whole, corpus=corpus), edits, ranked[:top])


def _with_votes(run: Run, names: list[str], notify: Notify, *, is_told: bool) -> list[str]:
    """Those of the splits on which no member was trained."""
    kept = [name for name in names if name in (run.candidates if run.splits else run.gold)]
    if not run.splits:
        reason = "this run is from the first release, which kept neither its training set nor the lines of its corpus"
        remedy = "Run it again to review all of it, and to merge corrections."
    elif kept != names:
        reason = f"this run has no out-of-fold votes on {' and '.join(sorted({*names} - {*kept}))}"
        remedy = "Run the experiment again with --set tuning.folds=3."
    else:
        return kept
    if not kept:
        raise VoteensError(f"{run.folder}: {reason}. {remedy}")
    if not (is_told and run.splits):
        notify(Notice(f"{reason}, so only {' and '.join(kept)} is reviewed. {remedy}", str(run.folder)))
    return kept


def _candidates(run: Run, split: str) -> Spans:
    if run.splits:
        return run.candidates[split]
    members = [own for name, own in run.predictions[split].items() if run.results.systems[name].kind == "classifier"]
    votes = Counter(entity for own in members for entity in own)
    return Spans.from_scored((*entity, count / (len(members) + 1)) for entity, count in votes.items())


@attrs.frozen(eq=False)
class _Whole:
    """Splits end to end."""

    corpus: Corpus
    splits: Mapping[str, Corpus]
    starts: Mapping[str, int]

    @classmethod
    def of(cls, splits: Mapping[str, Corpus]) -> Self:
        parts = list(splits.values())
        starts = np.cumsum([0, *(len(each.text) for each in parts)])[:-1].tolist()
        corpus = Corpus(
            Text.join([each.text for each in parts]),
            Spans.join([each.entities for each in parts], starts),
            tuple(file for each in parts for file in each.files),
            np.concatenate([each.lines for each in parts]),
        )
        return cls(corpus, splits, dict(zip(splits, starts, strict=True)))

    def split_of(self, tokens: Ints) -> np.ndarray:
        return np.array(list(self.starts))[np.searchsorted(list(self.starts.values()), tokens, side="right") - 1]


def _by_sentence(edits: Edits, places: Ints, text: Text) -> Iterator[list[int]]:
    """Each sentence's edits, best first, without any that touches the words of a better one."""
    sentences = text.sentence_ids[edits.new.starts]
    for _, own in groupby(places[np.lexsort((-edits.odds[places], sentences[places]))].tolist(), sentences.__getitem__):
        kept: list[int] = []
        taken: set[int] = set()
        for at in own:
            if kept and edits.odds[at] < _FURTHER_ODDS:
                break
            old = slice(edits.firsts[at], edits.lasts[at])
            start = min([edits.new.starts[at], *edits.gold.starts[old]])
            if taken.isdisjoint(words := range(start, max([edits.new.ends[at], *edits.gold.ends[old]]))):
                kept.append(at)
                taken.update(words)
        yield kept


def _findings(whole: _Whole, edits: Edits, ranked: list[list[int]]) -> list[Finding]:
    chosen = np.array([at for own in ranked for at in own], dtype=np.int64)
    gone = edits.gold[np.array([each for at in chosen for each in range(edits.firsts[at], edits.lasts[at])], np.int64)]
    added, entities = edits.new[chosen[edits.new.type_ids[chosen] != NO_TYPE]], whole.corpus.entities
    mended = Spans.join([entities[~entities.found_in(gone)], attrs.evolve(added, scores=np.zeros(len(added)))])
    firsts = edits.new.starts[np.array([own[0] for own in ranked], dtype=np.int64)]
    found: dict[int, Finding] = {}
    for split, corpus in whole.splits.items():
        ranks, shift = np.flatnonzero(whole.split_of(firsts) == split), whole.starts[split]
        numbers = corpus.text.sentence_ids[firsts[ranks] - shift]
        own = mended[(shift <= mended.starts) & (mended.starts < shift + len(corpus.text))].moved(-shift)
        before, after = corpus, attrs.evolve(corpus, entities=own)
        sides = [each.select(numbers).sentences() for each in (before, after)]
        documents = [sentence_documents(each, numbers) for each in (before, after)]
        for at, (rank, number, old, new) in enumerate(zip(ranks.tolist(), numbers.tolist(), *sides, strict=True)):
            found[rank] = Finding(
                split,
                number,
                old.file,
                old.lines[0],
                _suspicion(edits.odds[ranked[rank]].sum()),
                old.tokens,
                old.entities,
                new.entities,
                tuple(_fault(whole.corpus, edits, each) for each in ranked[rank]),
                *(attrs.evolve(each[at], id=None) for each in documents),
            )
    return [found[rank] for rank in sorted(found)]


def _suspicion(odds: float) -> float:
    return round(float(odds / (1 + odds)), 6)


def _fault(corpus: Corpus, edits: Edits, at: int) -> Fault:
    old = list(edits.gold[np.arange(edits.firsts[at], edits.lasts[at])])
    new = [] if edits.new.type_ids[at] == NO_TYPE else list(edits.new[np.array([at])])
    was, to_be = (
        " and ".join(f"“{' '.join(corpus.text.tokens[start:end])}” as {name}" for name, start, end in each)
        for each in (old, new)
    )
    kind: FaultKind
    if not old:
        kind, advice = "missed", f"Label {to_be}"
    elif not new:
        kind, advice = "spurious", f"Do not label {was}"
    elif len(old) == 1 and old[0][1:] == new[0][1:] and old[0][0] != new[0][0]:
        kind, advice = "type", f"Label {to_be}, not {old[0][0]}"
    else:
        kind, advice = "boundary", f"Label {to_be}, not {was}"
    elsewhere = corpus.place(witness) if (witness := edits.witnesses[at]) >= 0 else None
    shift = int(corpus.text.offsets[corpus.text.sentence_ids[edits.new.starts[at]]])
    labelled, suggested = (tuple(Entity(name, a - shift, b - shift) for name, a, b in each) for each in (old, new))
    return Fault(
        "inconsistent" if elsewhere else kind,
        int(corpus.lines[edits.new.starts[at]]),
        _suspicion(edits.odds[at]),
        labelled,
        suggested,
        f"{advice} (compare {elsewhere})." if elsewhere else f"{advice}.",
        elsewhere,
    )
