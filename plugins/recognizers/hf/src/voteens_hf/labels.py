"""A model's labels in BIOES, however it spells them."""

import re
from collections.abc import Sequence

from voteens import VoteensError
from voteens_transformer.checkpoint import OUTSIDE, as_bioes

_NUMBERED = re.compile("LABEL_[0-9]+")
_NO_ENTITY = re.compile(r"[Oo0]|\[[A-Z]+\]|</?\w+>")
_MARK_FIRST = re.compile("(?P<mark>[BIMESLU])[-_](?P<type>.+)", re.IGNORECASE)
_MARK_LAST = re.compile("(?P<type>.+)[-_](?P<mark>[BIMESLU])", re.IGNORECASE)
_MARK_ALONE = re.compile("(?P<mark>[BIMESLU])(?P<type>)")


def bioes_labels(model: str, labels: Sequence[str]) -> list[str]:
    """Only the labels together show whether the B of `HEPATITIS_B` is a mark or a part of the type."""
    if numbered := next(filter(_NUMBERED.fullmatch, labels), None):
        raise VoteensError(
            f"'{model}' does not name its labels: it has {numbered}. Give their names in order, as in "
            'params = { labels = ["O", "B-PER", "I-PER"] }, or set id2label in its config.json.'
        )
    typed = [label for label in labels if not _NO_ENTITY.fullmatch(label)]
    spelt = {label: as_bioes(label) for label in typed}
    for spelling in (_MARK_ALONE, _MARK_LAST, _MARK_FIRST):
        found = [each for each in map(spelling.fullmatch, typed) if each]
        marks = {each["mark"].upper() for each in found}
        if (len(found) == len(typed) or spelling is _MARK_FIRST) and "B" in marks and len(marks) > 1:
            for each in found:
                mark = each["mark"].upper().replace("M", "I")
                spelt[each[0]] = as_bioes(f"{mark}-{each['type'] or 'ENTITY'}")
            break
    return [spelt.get(label, OUTSIDE) for label in labels]
