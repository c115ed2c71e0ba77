"""Laying one system's output over the gold text."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import Literal, TypeAlias

import attrs
import numpy as np

from voteens.base.arrays import Bools, ranges
from voteens.base.errors import Notice, VoteensError
from voteens.base.repairs import shown
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import Task
from voteens.corpus.letters import letters_of
from voteens.corpus.matching import UNMATCHED
from voteens.corpus.overlay import Overlay
from voteens.corpus.spans import Spans
from voteens.corpus.text import has_words

Alignment: TypeAlias = Literal["characters", "tokens", "position"]


@attrs.frozen(eq=False)
class Aligned:
    """An output, laid over another corpus's tokens."""

    entities: Spans
    abstained: Bools | None = None
    """For each token, whether the output gave no answer there. None if it answered everywhere."""
    notices: tuple[Notice, ...] = ()
    """What was done, with counts."""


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
        return _by_characters(gold, predicted, task)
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


def _by_characters(gold: Corpus, predicted: Corpus, task: Task) -> Aligned:
    overlay = Overlay.of(gold, predicted)
    if not overlay.is_same_text:
        raise _another_text(overlay)
    notices = tuple(_overlay_notices(overlay))
    is_in_step = not overlay.shared_ids or overlay.known_units.ids == overlay.new_units.ids
    if is_in_step and (restored := _with_replaced_tokens_restored(gold, predicted)):
        overlay = Overlay.of(gold, restored)
        notices = notices[:1]
    entities = overlay.token_labels() if task == "tokens" else overlay.entities()
    abstained = overlay.unanswered()
    abstained[ranges(entities.starts, entities.ends)] = False
    notices = (*notices, *_abstention_notice(gold, predicted, abstained))
    return Aligned(entities, abstained if abstained.any() else None, notices)


def _with_replaced_tokens_restored(gold: Corpus, predicted: Corpus) -> Corpus | None:
    """Some taggers write a stand-in, such as `<unk>`, for a token. Tokens that have merely moved are left alone."""
    if predicted.raw or not np.array_equal(gold.text.offsets, predicted.text.offsets):
        return None
    tokens: list[str] = []
    known = set(gold.text.sentences())
    for expected, found in zip(gold.text.sentences(), predicted.text.sentences(), strict=True):
        differing = [(old, new) for old, new in zip(expected, found, strict=True) if old != new]
        lost = {letters_of(old) for old, _ in differing}
        is_moved = len(differing) > 1 and any(letters_of(new) in lost - {letters_of(old)} for old, new in differing)
        is_other = found in known or len(differing) == len(expected) > 2
        tokens += found if is_moved or is_other else expected
    return attrs.evolve(predicted, text=attrs.evolve(predicted.text, tokens=tuple(tokens)))


def _another_text(overlay: Overlay) -> VoteensError:
    gold, predicted = overlay.reference, overlay.output
    sentence = int(np.argmax(overlay.sentence_places == UNMATCHED))
    start, end = predicted.text.offsets[sentence : sentence + 2].tolist()
    return VoteensError(
        f"{predicted.place(start)}: this is another text than that of {gold.files[0]}: only {overlay.equal_share:.0%} "
        f"of the characters match, and {shown(' '.join(predicted.text.tokens[start:end]))} is not found there. Give "
        "the output on the same text. If the tokens were replaced one for one, use --align position."
    )


def _overlay_notices(overlay: Overlay) -> Iterator[Notice]:
    gold, predicted = overlay.reference, overlay.output
    if not (len(gold.text) and len(predicted.text)):
        return
    strays = np.flatnonzero((overlay.sentence_places == UNMATCHED) & (np.diff(overlay.new.sentences) > 0))
    changed = len(overlay.new.run) - overlay.equal_count - int(np.diff(overlay.new.sentences)[strays].sum())
    known = set(gold.text.sentences())
    recut = [at for at, tokens in enumerate(predicted.text.sentences()) if tokens not in known]
    if (recut := np.setdiff1d(recut, strays).tolist()) and (changed or not (gold.raw and predicted.raw)):
        yield Notice(
            f"aligned by characters with {gold.files[0]}: {len(recut):,} of {predicted.text.sentence_count:,} "
            f"sentences are cut or spelt otherwise, the first here, and {changed:,} characters differ.",
            predicted.place(predicted.text.offsets[recut[0]]),
        )
    if len(strays):
        yield Notice(
            f"{len(strays):,} of {predicted.text.sentence_count:,} sentences are not in {gold.files[0]}, and are left "
            "out, the first here.",
            predicted.place(predicted.text.offsets[strays[0]]),
        )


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
