"""Hugging Face token-classification models as recognizers for voteens."""

import voteens
from voteens_hf.recognizer import HuggingFace

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_recognizers() -> dict[str, type[HuggingFace]]:
    return {"hf": HuggingFace}
