"""Choosing what to label next: the sentences in which a model doubts most, for their length."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs

import voteens
from voteens import Corpus, Document, Model, Notice, ReadOptions, VoteensError
from voteens_loop.letters import main_script, script_of, sentence_key
from voteens_loop.pool import Unlabelled, pool_name, read_pool
from voteens_loop.runs import (
    AnyPath,
    Notify,
    Unanswered,
    gold_splits,
    has_no_answer,
    run_beside,
    warn,
    why_corpus_is_unknown,
)
from voteens_loop.sentences import as_record, places_of, split_document

_NO_ANSWER = "in texts for which the model has no answer"
_OVERHEAD = 5
"""What opening a sentence costs an annotator, in tokens. Without it, fragments would come first."""
_SHORTLIST = 5
"""How many budgets' worth of sentences are held, to choose a varied one from."""
_REPEAT_WORTH = 0.5
"""What a doubtful name is still worth for each time that it has been chosen."""


@attrs.frozen
class Suggestion:
    """A sentence of the pool."""

    document: Document
    """Its text and the model's entities, with the `file`, `line`, `id` and `fields` of its record in the pool."""
    offset: int
    """Where it starts in its line or record."""
    usefulness: float

    def to_dict(self) -> dict[str, Any]:
        place = {"line": self.document.line, "offset": self.offset, "usefulness": round(self.usefulness, 4)}
        others = {"file": self.document.file} | as_record(self.document)
        return place | {key: value for key, value in others.items() if key not in place}


@attrs.frozen
class _ScoredSentence:
    sentence: Document
    offset: int
    doubts: dict[str, float]
    """The uncertainty of each candidate, by its words."""

    @property
    def length(self) -> int:
        return len(places_of(self.sentence))

    def worth(self, chosen: Counter[str]) -> float:
        doubt = sum(each * _REPEAT_WORTH ** chosen[words] for words, each in self.doubts.items())
        return doubt / (self.length + _OVERHEAD)


def suggest(
    model: Model | AnyPath,
    pool: Unlabelled,
    *,
    tokens: int = 5000,
    from_: str | None = None,
    options: ReadOptions | None = None,
    labelled: Iterable[Corpus | AnyPath] = (),
    on_notice: Notify | None = None,
) -> list[Suggestion]:
    """The sentences most worth labelling, best first, with at most `tokens` in all. Memory follows that, not the pool.

    `pool` is a file, a folder or a glob, read by `options` and in the format `from_`; or a corpus, strings or
    documents. The sentences of `labelled` are skipped, as are those of the run if `model` is a path into its folder.
    """
    notify = on_notice or warn
    if tokens < 1:
        raise VoteensError(f"--tokens must be at least 1, not {tokens}.")
    corpora = [voteens.read_corpus(each, ReadOptions(needs_labels=False)) for each in labelled]
    if not isinstance(model, Model):
        path, model = Path(model), voteens.load(model)
        corpora += _labelled_in_run(path, notify, has_other_corpora=bool(corpora))
    script = model.script or main_script(token for each in corpora for token in each.text.tokens[:20_000])
    documents, skipped = read_pool(pool, from_, options, model, script, notify), Counter[str]()
    fresh = _scored_sentences(model, documents, _sentence_keys(corpora), script, tokens, skipped)
    chosen = _choose_varied(_shortlist(fresh, _SHORTLIST * tokens), tokens)
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in skipped.items())
    if not chosen:
        raise VoteensError(f"{pool_name(pool)}: no sentence is left to suggest, as all are skipped: {reasons}.")
    if skipped:
        notify((Unanswered if _NO_ANSWER in skipped else Notice)(f"sentences are skipped: {reasons}.", pool_name(pool)))
    if not chosen[0].usefulness:
        notify(Notice("the model doubts nothing here, so these are merely the first sentences.", pool_name(pool)))
    return chosen


def _labelled_in_run(model: Path, notify: Notify, *, has_other_corpora: bool) -> list[Corpus]:
    run = run_beside(model)
    reason = why_corpus_is_unknown(run) if run else "it is not in its run folder"
    if reason and not has_other_corpora:
        notify(Notice(f"{reason}, so labelled sentences may be suggested. Name them with --labelled.", str(model)))
    return list(gold_splits(run).values()) if run else []


def _sentence_keys(corpora: Iterable[Corpus]) -> set[str]:
    return {sentence_key("".join(tokens)) for corpus in corpora for tokens in corpus.text.sentences()}


def _scored_sentences(
    model: Model, documents: Iterable[Document], known: set[str], script: str | None, most: int, skipped: Counter[str]
) -> Iterator[tuple[str, _ScoredSentence]]:
    """The sentences that could be chosen, each with its letters."""

    def is_known(key: str) -> bool:
        if key in known:
            skipped["already labelled"] += 1
        return key in known

    # A whole line is tried first, since the model may cut it otherwise than the corpus did.
    for document, candidates in model.candidates(each for each in documents if not is_known(sentence_key(each.text))):
        for offset, sentence, (in_sentence,) in split_document(document, candidates):
            if is_known(key := sentence_key(sentence.text)):
                continue
            if has_no_answer(document):
                skipped[_NO_ANSWER] += 1
            elif script and script not in map(script_of, sentence.text):
                skipped[f"with no {script} letter"] += 1
            elif len(places_of(sentence)) > most:
                skipped["longer than --tokens"] += 1
            else:
                doubts: dict[str, float] = {}
                for each in in_sentence:
                    chance = each.confidence or 0
                    doubts[each.text] = doubts.get(each.text, 0) + chance * (1 - chance)
                yield key, _ScoredSentence(sentence, offset, doubts)


def _shortlist(options: Iterable[tuple[str, _ScoredSentence]], size: int) -> list[_ScoredSentence]:
    """The best that have `size` tokens between them, in the pool's order, and each once."""
    heap: list[tuple[float, int, str, _ScoredSentence]] = []
    held, length, nothing = set(), 0, Counter[str]()
    for number, (key, option) in enumerate(options):
        if key in held:
            continue
        heapq.heappush(heap, (option.worth(nothing), -number, key, option))
        held.add(key)
        length += option.length
        while length - heap[0][3].length >= size:
            _, _, dropped, worst = heapq.heappop(heap)
            held.remove(dropped)
            length -= worst.length
    return [entry[3] for entry in sorted(heap, key=lambda entry: -entry[1])]


def _choose_varied(options: list[_ScoredSentence], budget: int) -> list[Suggestion]:
    """Greedily. A sentence's worth only falls as others are chosen, so it is worked out again only when it leads."""
    names: Counter[str] = Counter()
    heap = sorted((-option.worth(names), number) for number, option in enumerate(options))
    chosen = []
    while heap:
        claimed, number = heapq.heappop(heap)
        if (option := options[number]).length > budget:
            continue
        if (worth := option.worth(names)) < -claimed:
            heapq.heappush(heap, (-worth, number))
            continue
        chosen.append(Suggestion(option.sentence, option.offset, worth))
        names.update(option.doubts.keys())
        budget -= option.length
    return chosen
