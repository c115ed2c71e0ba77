"""Run a pretrained network over subwords. Importing this module imports torch."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np
import torch

from voteens import Floats, VoteensError
from voteens_transformer import loading
from voteens_transformer.checkpoint import Checkpoint, gist
from voteens_transformer.subwords import Pieces, Splitter

MAX_WINDOW_SUBWORDS = 512
_CPU_BATCH_SUBWORDS, _GPU_BATCH_SUBWORDS = 1024, 8192
_PADDING_TOLERANCE = 2e-4


class Network:
    """An encoder cut at `layer`, or with `classifies` a whole token-classification model."""

    def __init__(self, checkpoint: Checkpoint, device: str, *, classifies: bool, layer: int | None) -> None:
        if problem := device_problem(device):
            raise VoteensError(f"The device '{device}' cannot be used: {problem}. Try device = \"cpu\".")
        self._name, self._device, self._classifies = checkpoint.name, torch.device(device), classifies
        self._batch_subwords = _CPU_BATCH_SUBWORDS if self._device.type == "cpu" else _GPU_BATCH_SUBWORDS
        try:
            with loading.quiet():
                config = loading.read_config(checkpoint)
                if not classifies:
                    loading.cut(checkpoint, config, layer)
                self.splitter = Splitter(loading.read_tokenizer(checkpoint))
                self._model = loading.read_weights(checkpoint, config, classifies).to(self._device).eval()
                # RoBERTa's family numbers positions from 2. A model with relative positions may give -1 for no limit.
                positions = (getattr(config, "max_position_embeddings", None) or MAX_WINDOW_SUBWORDS) - 2
                limits = (positions, self.splitter.limit, MAX_WINDOW_SUBWORDS)
                self._window = int(min(limit for limit in limits if limit > 0)) - self.splitter.added
                self._find_shortest_input()
        except VoteensError:
            raise
        except Exception as error:  # Each architecture and file format fails in a way of its own.
            raise VoteensError(f"Cannot load the model '{checkpoint.name}': {gist(error)}") from None
        if self._window < 1:
            raise VoteensError(f"'{checkpoint.name}' has no room for text. Check its tokenizer's model_max_length.")

    def width(self, sentence: Pieces) -> int:
        """The subwords in each of a sentence's windows."""
        return min(sum(map(len, sentence)), self._window)

    def run(self, sentences: Sequence[Pieces]) -> Iterator[Floats]:
        """For sentences of one width, each one's output, with a row for each token.

        Equal widths need no padding, so a sentence's companions can change only how BLAS rounds its numbers.
        """
        subwords = [list(chain.from_iterable(sentence)) for sentence in sentences]
        for sentence, rows in zip(sentences, self.read(subwords), strict=True):
            lengths = np.array([len(pieces) for pieces in sentence])
            firsts = np.cumsum(lengths) - lengths
            # Token classifiers are trained on each word's first subword.
            yield rows[firsts] if self._classifies else np.add.reduceat(rows, firsts) / lengths[:, None]

    def read(self, texts: Sequence[Sequence[int]]) -> Iterator[Floats]:
        """Each text's output, with a row for each subword. None may be empty. It is quickest longest first."""
        widths = [min(len(ids), self._window) for ids in texts]
        plans = [plan_windows(len(ids), width) for ids, width in zip(texts, widths, strict=True)]
        windows = (
            ids[start : start + width]
            for ids, width, plan in zip(texts, widths, plans, strict=True)
            for start, _ in plan
        )
        outputs = chain.from_iterable(map(self._forward, self._batches(windows)))
        for plan in plans:
            yield np.concatenate([next(outputs)[kept] for _, kept in plan])

    def _batches(self, windows: Iterator[Sequence[int]]) -> Iterator[list[Sequence[int]]]:
        """A window joins a batch as wide as itself, or one a little wider if padding makes no difference."""
        batch: list[Sequence[int]] = []
        for window in windows:
            if batch:
                width = len(batch[0])
                fits = len(window) == width or (width * 0.85 - 1 <= len(window) < width and self._ignores_padding)
                if not fits or (len(batch) + 1) * width > self._batch_subwords:
                    yield batch
                    batch = []
            batch.append(window)
        if batch:
            yield batch

    @cached_property
    def _ignores_padding(self) -> bool:
        """Not so for a network that pools or convolves, such as CANINE."""
        short, long = ([self.splitter.sample] * min(length, self._window) for length in (6, 15))
        alone, padded = self._forward([short])[0], self._forward([long, short])[1]
        return bool(np.allclose(alone, padded, rtol=0, atol=_PADDING_TOLERANCE))

    def _find_shortest_input(self) -> None:
        """A network that pools its input fails on a very short one, which is therefore padded."""
        for length in (0, 4, 8, 16):
            self._shortest = length
            with suppress(VoteensError):
                self._forward([[self.splitter.sample]])
                return
        self._forward([[self.splitter.sample]])

    def _forward(self, windows: Sequence[Sequence[int]]) -> list[Floats]:
        inputs = self.splitter.inputs(windows, self._shortest)
        try:
            with torch.inference_mode():
                tensors = {name: torch.from_numpy(array).to(self._device) for name, array in inputs.items()}
                output = self._model(**tensors, return_dict=True)
                # With the best logit at 0, rounding to half floats cannot change which is best.
                values = output.logits - output.logits.amax(-1, True) if self._classifies else output.last_hidden_state
        except (AssertionError, IndexError, RuntimeError, TypeError, ValueError) as error:
            raise VoteensError(f"The model '{self._name}' cannot be run: {gist(error)}") from None
        rows = values[:, len(self.splitter.opening) :].cpu().numpy()
        return [each[: len(window)] for each, window in zip(rows, windows, strict=True)]


@lru_cache(maxsize=2)
def open_network(checkpoint: Checkpoint, device: str, classifies: bool, layer: int | None) -> Network:
    return Network(checkpoint, device, classifies=classifies, layer=layer)


def plan_windows(length: int, width: int) -> list[tuple[int, slice]]:
    """Where each window starts, and the part of it to keep. They overlap by half, and meet midway."""
    starts = [*range(0, length - width, max(width // 2, 1)), length - width]
    seams = [0, *((start + following + width) // 2 for start, following in pairwise(starts)), length]
    return [(start, slice(a - start, b - start)) for start, (a, b) in zip(starts, pairwise(seams), strict=True)]


def usable_device(device: str) -> str:
    """For a saved model: one that was made on a GPU uses the CPU on a machine that has none."""
    try:
        torch.device(device)
    except RuntimeError:
        return device  # A misspelt one is left to be refused.
    return "cpu" if device_problem(device) else device


def device_problem(device: str) -> str | None:
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        return gist(error).partition(". ")[0].rstrip(".")
    return None
