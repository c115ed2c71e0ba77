"""A network's output for a text, computed once for each distinct sentence."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import version
from typing import TYPE_CHECKING, Literal, Self, get_args

import attrs
import numpy as np

from voteens import Batch, Floats, State, Text
from voteens_transformer.checkpoint import Checkpoint, find_checkpoint, restore_checkpoint
from voteens_transformer.progress import Progress
from voteens_transformer.store import NoStore, Store

if TYPE_CHECKING:
    from voteens_transformer.network import Network

_METHOD_VERSION = 1
"""Raise it when a change to this package changes a network's output."""
_LARGEST_HALF = float(np.finfo(np.float16).max)

Tokens = tuple[str, ...]
Dtype = Literal["float32", "bfloat16", "int8", "auto"]


@attrs.frozen
class Embedder:
    """Gives each token a vector: an encoder's state at `layer`, or with `classifies` each label's logit."""

    checkpoint: Checkpoint
    device: str
    classifies: bool = False
    layer: int | None = None
    dtype: Dtype = "float32"
    """The one that is asked for. `network().dtype` is what it comes to on this machine."""
    mix: int = 1
    """How many layers a vector is made of."""

    @classmethod
    def find(cls, model: str, device: str, dtype: Dtype, *, classifies: bool = False, layer: int | None = None) -> Self:
        found = find_checkpoint(model)
        if device == "auto":
            from voteens_transformer.devices import chosen_device

            device = chosen_device(device)
        return cls(found, device, classifies, layer, dtype)

    @classmethod
    def restore(
        cls, state: State, model: str, device: str, *, classifies: bool = False, layer: int | None = None
    ) -> Self:
        """For a saved tagger. One that was trained on a GPU uses the CPU on a machine that has none."""
        if (dtype := state.get("dtype", "float32")) not in get_args(Dtype):
            raise ValueError("the pretrained model's dtype is unknown")
        found = restore_checkpoint(state["checkpoint"], model)
        if device != "cpu":
            from voteens_transformer.devices import usable_device

            device = usable_device(device)
        return cls(found, device, classifies, layer, dtype)

    def save(self) -> State:
        """With the dtype that was used, so that a tagger is given the vectors that it learned from."""
        return {"checkpoint": self.checkpoint.save(), "dtype": self._used_dtype()}

    def check(self) -> str:
        """The key, once the model has been seen to run on the device."""
        self.network()
        return self.key

    @property
    def key(self) -> str:
        """A digest of all that the vectors depend on, other than the text."""
        kind_of_device = self.device.partition(":")[0]
        parts: tuple[object, ...] = (
            self.checkpoint.revision,
            kind_of_device,
            self.classifies,
            self.layer,
            self._used_dtype(),
        )
        parts += (self.mix,) if self.mix > 1 else ()
        return hashlib.sha256(repr((_METHOD_VERSION, version("transformers"), *parts)).encode()).hexdigest()[:32]

    def _used_dtype(self) -> str:
        return self.dtype if self.dtype == "float32" else self.network().dtype

    def network(self) -> "Network":
        """Slow the first time. In float32, a worker that finds every sentence in the cache does without it."""
        from voteens_transformer.network import open_network

        return open_network(self.checkpoint, self.device, self.classifies, self.layer, self.dtype, self.mix)

    def embed(self, batch: Batch) -> Floats:
        """A row for each token, in half floats whether or not it comes from the cache."""
        if not len(batch.text):
            return np.empty((0, 0), dtype=np.float16)
        if batch.cache is None:
            return batch.text.memo(self, lambda: self._embed(batch.text, NoStore()))
        return self._embed(batch.text, Store(batch.cache / self.key))

    def _embed(self, text: Text, store: Store | NoStore) -> Floats:
        sentences = [tuple(unicodedata.normalize("NFC", token) for token in tokens) for tokens in text.sentences()]
        found = {tokens: rows for tokens in dict.fromkeys(sentences) if (rows := store.get(tokens)) is not None}
        if missing := [tokens for tokens in dict.fromkeys(sentences) if tokens not in found]:
            network = self.network()
            progress = Progress(self.checkpoint.name, sum(map(len, missing)))
            for tokens, rows in _share_work(network, missing, store):
                found[tokens] = rows
                progress.advance(len(tokens))
        return np.concatenate([found[tokens] for tokens in sentences])


def _share_work(network: "Network", sentences: list[Tokens], store: Store | NoStore) -> Iterator[tuple[Tokens, Floats]]:
    """Each sentence with its vectors, whichever process computes them.

    The sentences of one width are one job, so that all processes agree on which lock covers a sentence. A job that
    another process holds is passed over, and waited for only when nothing else is left.
    """
    words = list(dict.fromkeys(token for tokens in sentences for token in tokens))
    pieces_of = dict(zip(words, network.splitter.split(words), strict=True))
    jobs: dict[int, list[Tokens]] = defaultdict(list)
    for tokens in sentences:
        jobs[network.width([pieces_of[token] for token in tokens])].append(tokens)
    for wait in (False, True):
        for width in sorted(jobs, reverse=True):
            with store.claim(width, wait=wait) as claimed:
                if not claimed:
                    continue
                left = []
                for tokens in jobs.pop(width):
                    if (rows := store.get(tokens)) is None:
                        left.append(tokens)
                    else:
                        yield tokens, rows
                outputs = network.run([[pieces_of[token] for token in tokens] for tokens in left])
                for tokens, output in zip(left, outputs, strict=True):
                    rows = output.clip(-_LARGEST_HALF, _LARGEST_HALF).astype(np.float16)
                    store.put(tokens, rows)
                    yield tokens, rows
