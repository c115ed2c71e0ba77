"""A saved voteens model as a recognizer."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cached_property

import attrs

import voteens
from voteens import Document, InputFile, Model, VoteensError

VOTEENS_INTERFACE = 1
MAX_MODELS = 8
"""In one recognizer's file, counting itself and those inside it at any depth."""

_opened: ContextVar[list[str] | None] = ContextVar("opened", default=None)


@attrs.frozen
class SavedModel:
    """The entities of a model that an earlier run saved. The new model holds a copy of it."""

    model: InputFile

    def fingerprint(self) -> str:
        self._loaded.tag_documents([])  # One that only votes over others' outputs is refused before any training.
        return hashlib.sha256(self.model.content).hexdigest()[:16]

    def types(self) -> tuple[str, ...]:
        return self._loaded.types

    def load(self) -> Callable[[Sequence[str]], Iterator[Document]]:
        return self._loaded.tag_documents

    @cached_property
    def _loaded(self) -> Model:
        # Loading a model takes the fingerprints of its recognizers, and so comes back here for each model inside it.
        opened = _opened.get() or []
        opened.append(self.model.name)
        if len(opened) > MAX_MODELS:
            raise VoteensError(
                f"{opened[0]} holds models inside models, more than the limit of {MAX_MODELS} in all. "
                "Make them recognizers of one experiment, side by side."
            )
        token = _opened.set(opened)
        try:
            return voteens.load(self.model)
        finally:
            _opened.reset(token)


@voteens.hookimpl
def voteens_recognizers() -> dict[str, type]:
    return {"voteens": SavedModel}
