"""The type in a piece's label, apart from its mark: `B-PER`, `M-PER` and `PER-B` are all of the type `PER`."""

import re
from typing import Any

from voteens import Source
from voteens_tagger_output.entities import is_from_a_pipeline

CONTINUING = ("I", "M", "E", "L")
_NUMBERED = re.compile("LABEL_([0-9]{1,6})")
_MARK_FIRST = re.compile("(?P<mark>[BIMESLU])-(?P<type>.+)")
# Only in a pipeline's output, since elsewhere `HEPATITIS_B` is a type.
_PIPELINE_SPELLINGS = (
    re.compile("(?P<mark>[BIMESLU](?=_)|[bi])[-_](?P<type>.+)"),
    re.compile("(?P<type>.+)[-_](?P<mark>[BIMESLU])"),
)


def named(source: Source, line: int, label: str, item: Any) -> str:
    """A model that was saved without the names of its labels calls them LABEL_0, LABEL_1 and so on."""
    names = source.options.label_names or ()
    if not (found := _NUMBERED.fullmatch(label)):
        return label
    if int(found[1]) < len(names):
        return names[int(found[1])]
    if names or (isinstance(item, dict) and is_from_a_pipeline(item)):
        advice = "Name the model's labels in order with --label-names (data.label_names), as in O,B-PER,I-PER."
        raise source.error(line, f"{label} is the number of a label, and no type. {advice}")
    return label


def mark_and_type(source: Source, line: int, label: str, item: dict[str, Any]) -> tuple[str, str]:
    """The mark is empty if the label has none."""
    if label == "B" and "entity_group" in item:
        fault = "the pipeline kept the mark B and lost the type, as it does with labels such as PER-B"
        raise source.error(line, f'{fault}. Run it with aggregation_strategy="none".')
    if label in ("B", "I") and "entity_group" not in item:
        return label, "ENTITY"
    for spelling in (_MARK_FIRST, *(_PIPELINE_SPELLINGS if is_from_a_pipeline(item) else ())):
        if found := spelling.fullmatch(label):
            return found["mark"].upper(), found["type"]
    return "", label
