"""Laying outputs over a text. Where the two are cut differently, a plugin matches their characters."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np

from voteens.base.arrays import Bools
from voteens.base.errors import Notice, VoteensError
from voteens.base.repairs import shown
from voteens.corpus.alignment import Aligned, Alignment
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import Task
from voteens.corpus.letters import Letters
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter
from voteens.corpus.text import has_words
from voteens.interfaces.steps import AlignmentStep
from voteens.plugins.registry import Registry


def align_outputs(
    text: Corpus, outputs: Mapping[str, Corpus], mode: Alignment | Mapping[str, Alignment], task: Task
) -> dict[str, Aligned]:
    """Each output over the text, with the notices of reading and of aligning it.

    `mode` is for all of them, or for each by name. One error lists every output that does not fit.
    """
    answers, faults = {}, []
    for name, output in outputs.items():
        try:
            answer = align(text, output, mode if isinstance(mode, str) else mode[name], task)
            answers[name] = attrs.evolve(answer, notices=(*output.notices, *answer.notices))
        except VoteensError as error:
            faults.append(str(error))
    if faults:
        raise VoteensError("\n".join(faults))
    return answers


def align(gold: Corpus, predicted: Corpus, mode: Alignment = "characters", task: Task = "entities") -> Aligned:
    """By `characters`, any cut of the same text will do. Otherwise the sentences must agree in length and, by `tokens`,
    in their words. Bare labels have only their position to go by."""
    if any(len(each.text) and not has_words(each.text) for each in (gold, predicted)):
        mode = "position"
    if mode == "characters" and not _cut_alike(gold, predicted):
        if not (registry := Registry.discover()).step("alignment"):
            reason = registry.why_missing("step", "alignment")
            raise VoteensError(
                f"{next(iter(predicted.files), 'an output')}: its tokens are not the text's, and {reason}"
            )
        step: AlignmentStep = registry.step("alignment")
        entities, silent, notices = step.align(gold, predicted, task)
        return Aligned(
            entities, silent if silent.any() else None, (*notices, *_abstention_notice(gold, predicted, silent))
        )
    _check_lengths(gold, predicted)
    if mode == "tokens":
        _check_tokens(gold, predicted)
    abstained = None if predicted.abstains is None else predicted.abstains[predicted.text.sentence_ids]
    entities = predicted.entities
    if entities.cuts is not None and (gold.raw is None or mode == "position"):
        entities = attrs.evolve(entities, cuts=None)
    return Aligned(entities, abstained, tuple(_abstention_notice(gold, predicted, abstained)))


def _cut_alike(gold: Corpus, predicted: Corpus) -> bool:
    if gold.text.tokens != predicted.text.tokens or not np.array_equal(gold.text.offsets, predicted.text.offsets):
        return False
    if gold.ids != predicted.ids and all(set(each.ids) != {None} for each in (gold, predicted)):
        return False
    return not (gold.raw and predicted.raw) or np.array_equal(gold.raw.starts, predicted.raw.starts)


def _abstention_notice(gold: Corpus, predicted: Corpus, abstained: Bools | None) -> Iterator[Notice]:
    if abstained is not None and len(tokens := np.flatnonzero(abstained)):
        sentences = len(np.unique(gold.text.sentence_ids[tokens]))
        yield Notice(
            f"{next(iter(predicted.files), 'an empty output')} has no answer for {len(tokens):,} tokens in "
            f"{sentences:,} of {gold.text.sentence_count:,} sentences, the first here. It abstains there.",
            gold.place(tokens[0]),
        )


def _check_tokens(gold: Corpus, predicted: Corpus) -> None:
    pairs = enumerate(zip(gold.text.tokens, predicted.text.tokens, strict=True))
    if differing := [at for at, (mine, theirs) in pairs if mine != theirs and _form(mine) != _form(theirs)]:
        first = differing[0]
        expected, found = (shown(corpus.text.tokens[first]) for corpus in (gold, predicted))
        count = "1 token differs" if len(differing) == 1 else f"{len(differing)} tokens differ"
        raise VoteensError(
            f"{predicted.place(first)}: {count} from the other file's, the first here: "
            f"{found}, where {gold.place(first)} has {expected}. "
            "If it is the same text, use --align characters or --align position."
        )


def _form(token: str) -> str:
    return unicodedata.normalize("NFC", token.removeprefix("\ufeff"))


def _check_lengths(gold: Corpus, predicted: Corpus) -> None:
    expected, found = np.diff(gold.text.offsets), np.diff(predicted.text.offsets)
    shared = min(len(expected), len(found))
    fix = "Both files must hold the same sentences, cut into the same tokens. Or use --align characters."
    if len(differing := np.flatnonzero(expected[:shared] != found[:shared])):
        first = differing[0]
        start = int(gold.text.offsets[first])
        raise VoteensError(
            f"{predicted.place(start)}: sentence {first + 1} has {found[first]} tokens, and at {gold.place(start)} it "
            f"has {expected[first]}. {fix}"
        )
    if len(expected) != len(found):
        place = predicted.place(min(len(gold.text), len(predicted.text) - 1))
        raise VoteensError(
            f"{place}: this file has {len(found)} sentences, and {gold.files[0]} has {len(expected)}. {fix}"
        )


def common_text(outputs: Sequence[Corpus], mode: Alignment, split: LineSplitter | None = None) -> Corpus:
    """The fullest output's, with offsets if any has them, and with the sentences or documents that it alone lacks.

    An output on another text adds nothing, and is refused when it is aligned.
    """
    text = max(outputs, key=_fullness) if mode == "characters" else outputs[0]
    waiting = [each for each in outputs if each is not text and mode == "characters"]
    if waiting and (step := Registry.discover().step("alignment")):
        text = step.complete(text, waiting, split)
    return attrs.evolve(text, entities=Spans.from_triples([]), abstains=None, notices=())


def _fullness(output: Corpus) -> tuple[bool, int, int, bool]:
    documents = len(output.raw.documents) if output.raw else 0
    return bool(output.raw), len(Letters.of(output.text).run), documents, any(each is not None for each in output.ids)
