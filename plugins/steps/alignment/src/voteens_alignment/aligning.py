"""One output over the gold text, and what the user is told of the differences."""

from collections.abc import Iterator

import attrs
import numpy as np

from voteens import Bools, Corpus, Letters, Notice, Spans, Task, VoteensError, ranges
from voteens_alignment.matching import UNMATCHED
from voteens_alignment.overlay import Overlay


def by_characters(gold: Corpus, predicted: Corpus, task: Task) -> tuple[Spans, Bools, tuple[Notice, ...]]:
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
    return entities, abstained, notices


def _with_replaced_tokens_restored(gold: Corpus, predicted: Corpus) -> Corpus | None:
    """Some taggers write a stand-in, such as `<unk>`, for a token. Tokens that have merely moved are left alone."""
    if predicted.raw or not np.array_equal(gold.text.offsets, predicted.text.offsets):
        return None
    tokens: list[str] = []
    known = set(gold.text.sentences())
    for expected, found in zip(gold.text.sentences(), predicted.text.sentences(), strict=True):
        differing = [(old, new) for old, new in zip(expected, found, strict=True) if old != new]
        lost = {Letters.of_token(old) for old, _ in differing}
        is_moved = len(differing) > 1 and any(
            Letters.of_token(new) in lost - {Letters.of_token(old)} for old, new in differing
        )
        is_other = found in known or len(differing) == len(expected) > 2
        tokens += found if is_moved or is_other else expected
    return attrs.evolve(predicted, text=attrs.evolve(predicted.text, tokens=tuple(tokens)))


def _another_text(overlay: Overlay) -> VoteensError:
    gold, predicted = overlay.reference, overlay.output
    sentence = int(np.argmax(overlay.sentence_places == UNMATCHED))
    start, end = predicted.text.offsets[sentence : sentence + 2].tolist()
    words = " ".join(predicted.text.tokens[start:end])
    shown = words if len(words) <= 60 else words[:57] + "..."
    return VoteensError(
        f"{predicted.place(start)}: this is another text than that of {gold.files[0]}: only {overlay.equal_share:.0%} "
        f"of the characters match, and {shown!r} is not found there. Give "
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
