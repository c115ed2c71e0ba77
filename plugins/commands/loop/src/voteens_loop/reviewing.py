"""Ranking labelled sentences by how likely they are to be wrong, from the votes that a run has kept."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, Self

import attrs
import numpy as np

from voteens import Corpus, Entity, Floats, Ints, Notice, Run, Spans, Text, VoteensError
from voteens_loop.disputes import disputes_of
from voteens_loop.edits import Edits, doubt_by_sentence, overlapped
from voteens_loop.elsewhere import NO_TYPE, Uses
from voteens_loop.findings import Fault, FaultKind, Finding
from voteens_loop.passages import Passages, passages_of
from voteens_loop.runs import AnyPath, Notify, as_run, chosen_splits, warn, why_corpus_is_unknown
from voteens_loop.sentences import sentence_documents

_LEAST_DOUBT = 0.1**4
"""The least doubt that is reported: that of one label with a chance of 0.9."""
_FURTHER_MARGIN = 0.3
"""Of a second fault in a sentence. One that is less likely would only spoil the suggestion."""


def review(
    run: Run | AnyPath, *, top: int | None = None, split: str | None = None, on_notice: Notify | None = None
) -> list[Any]:
    """A `Finding` for each sentence with a doubtful label, most suspect first. The test set is left out unless it is
    the `split`. Of a run with no gold labels, a `Dispute` for each record on which the outputs differ, worst first.
    """
    run, notify = as_run(run), on_notice or warn
    if top is not None and top < 1:
        raise VoteensError(f"--top must be at least 1, not {top}.")
    if run.results.judged_on == "nothing" and split is None:
        return disputes_of(run, top, notify)
    names = _with_candidates(run, chosen_splits(run, split, notify), notify)
    # The other splits are evidence of how words are usually labelled, but test labels shape no training label.
    splits = {name: each for name, each in passages_of(run).items() if name != "test" or name in names}
    joined = _JoinedSplits.of(splits)
    candidates = Spans.join([_fair_candidates(splits[name]) for name in names], [joined.starts[n] for n in names])
    types = sorted({*joined.corpus.entities.types, *candidates.types})
    corpus = attrs.evolve(joined.corpus, entities=joined.corpus.entities.with_types(types))
    evidence = corpus, candidates.with_types(types), Uses.of(corpus.text, corpus.entities.outermost())
    nested = run.results.match == "nested"
    edits, doubts = Edits.of(*evidence, nested=nested), doubt_by_sentence(*evidence, nested=nested)
    sentences = corpus.text.sentence_ids[edits.new.starts]
    is_asked = np.isin(joined.split_of(edits.new.starts), names) & (doubts[sentences] >= _LEAST_DOUBT)
    if run.results.task == "tokens":
        is_asked &= edits.new.type_ids != NO_TYPE
    by_sentence = _by_sentence(edits, np.flatnonzero(is_asked), corpus.text)
    ranked = sorted(by_sentence, key=lambda sentence_edits: -doubts[sentences[sentence_edits[0]]])
    if not ranked:
        notify(Notice("no label is in doubt.", str(run.folder)))
    return _findings(attrs.evolve(joined, corpus=corpus), edits, ranked[:top], doubts[sentences])


def _fair_candidates(passages: Passages) -> Spans:
    """Members see whole tokens of one sentence, so an entity's reaching past that, or into a token, is no evidence."""
    gold, candidates = passages.corpus.entities, passages.candidates
    assert candidates is not None, "only splits that have candidates are reviewed"
    if gold.cuts is not None:
        cuts_of, cuts = dict(zip(gold, gold.cuts, strict=True)), candidates.all_cuts().copy()
        for at, span in enumerate(candidates):
            cuts[at] = cuts[at] if cuts[at].any() else cuts_of.get(span, 0)
        candidates = attrs.evolve(candidates, cuts=cuts)
    crossing = passages.crossing.outermost()
    firsts, lasts = overlapped(crossing, candidates)
    return Spans.join([candidates[firsts >= lasts], attrs.evolve(crossing, scores=np.ones(len(crossing)))])


def _with_candidates(run: Run, names: list[str], notify: Notify) -> list[str]:
    """The named splits that have candidates, from members that were not trained on them."""
    kept = [name for name in names if name in run.candidates]
    if reason := why_corpus_is_unknown(run):
        remedy = "Run it again to review all of it, and to merge corrections."
    elif kept != names:
        reason = f"this run has no out-of-fold votes on {' and '.join(sorted({*names} - {*kept}))}"
        remedy = "Run the experiment again with --set tuning.folds=3."
    else:
        return kept
    if not kept:
        raise VoteensError(f"{run.folder}: {reason}. {remedy}")
    notify(Notice(f"{reason}, so only {' and '.join(kept)} is reviewed. {remedy}", str(run.folder)))
    return kept


@attrs.frozen(eq=False)
class _JoinedSplits:
    """Splits end to end."""

    corpus: Corpus
    splits: Mapping[str, Passages]
    starts: Mapping[str, int]

    @classmethod
    def of(cls, splits: Mapping[str, Passages]) -> Self:
        parts = [each.corpus for each in splits.values()]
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
    for _, sentence_edits in groupby(
        places[np.lexsort((-edits.margins[places], sentences[places]))].tolist(), sentences.__getitem__
    ):
        kept: list[int] = []
        taken: set[int] = set()
        for at in sentence_edits:
            if kept and edits.margins[at] < _FURTHER_MARGIN:
                break
            old = slice(edits.firsts[at], edits.lasts[at])
            start = min([edits.new.starts[at], *edits.gold.starts[old]])
            if taken.isdisjoint(words := range(start, max([edits.new.ends[at], *edits.gold.ends[old]]))):
                kept.append(at)
                taken.update(words)
        yield kept


def _findings(joined: _JoinedSplits, edits: Edits, ranked: list[list[int]], doubts: Floats) -> list[Finding]:
    """`doubts` has that of each edit's sentence."""
    chosen = np.array([at for sentence_edits in ranked for at in sentence_edits], dtype=np.int64)
    gone = edits.gold[np.array([each for at in chosen for each in range(edits.firsts[at], edits.lasts[at])], np.int64)]
    added, entities = edits.new[chosen[edits.new.type_ids[chosen] != NO_TYPE]], joined.corpus.entities
    mended = Spans.join([entities[~entities.found_in(gone)], attrs.evolve(added, scores=np.zeros(len(added)))])
    firsts = edits.new.starts[np.array([sentence_edits[0] for sentence_edits in ranked], dtype=np.int64)]
    found: dict[int, Finding] = {}
    for split, passages in joined.splits.items():
        corpus = passages.corpus
        ranks, shift = np.flatnonzero(joined.split_of(firsts) == split), joined.starts[split]
        numbers = corpus.text.sentence_ids[firsts[ranks] - shift]
        in_split = mended[(shift <= mended.starts) & (mended.starts < shift + len(corpus.text))].moved(-shift)
        before, after = corpus, attrs.evolve(corpus, entities=in_split)
        sides = [each.select(numbers).sentences() for each in (before, after)]
        documents = [sentence_documents(each, numbers) for each in (before, after)]
        for at, (rank, number, old, new) in enumerate(zip(ranks.tolist(), numbers.tolist(), *sides, strict=True)):
            found[rank] = Finding(
                split,
                int(passages.sentences[number]),
                old.file,
                old.lines[0],
                _suspicion(float(doubts[ranked[rank][0]])),
                old.tokens,
                old.entities,
                new.entities,
                tuple(_fault(joined.corpus, edits, each) for each in ranked[rank]),
                *(attrs.evolve(each[at], id=None) for each in documents),
            )
    return [found[rank] for rank in sorted(found)]


def _suspicion(doubt: float) -> float:
    return round(doubt / (1 + doubt), 6)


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
    advice = advice if edits.margins[at] > 0 else f"It may be right. If not: {advice}"
    elsewhere = corpus.place(witness) if (witness := edits.witnesses[at]) >= 0 else None
    shift = int(corpus.text.offsets[corpus.text.sentence_ids[edits.new.starts[at]]])
    labelled, suggested = (tuple(Entity(name, a - shift, b - shift) for name, a, b in each) for each in (old, new))
    return Fault(
        "inconsistent" if elsewhere else kind,
        int(corpus.lines[edits.new.starts[at]]),
        round(float(edits.margins[at] + 2) / 4, 6),
        labelled,
        suggested,
        f"{advice} (compare {elsewhere})." if elsewhere else f"{advice}.",
        elsewhere,
    )
