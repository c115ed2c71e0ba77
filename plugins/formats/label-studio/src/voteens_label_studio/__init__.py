"""The Label Studio formats."""

import voteens
from voteens_label_studio.format import LabelStudio, PreAnnotations

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"label-studio": LabelStudio, "label-studio-predictions": PreAnnotations}
