"""Run a pretrained network over subwords. Importing this module imports torch."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby, islice, pairwise

import numpy as np
import torch

from voteens import Floats, VoteensError
from voteens_transformer import loading
from voteens_transformer.checkpoint import Checkpoint, gist
from voteens_transformer.devices import device_problem
from voteens_transformer.kernels import worth_trying
from voteens_transformer.precision import SAMPLE, lower_precision
from voteens_transformer.subwords import Pieces, Splitter

MAX_WINDOW_SUBWORDS = 512
_CPU_BATCH_SUBWORDS, _GPU_BATCH_SUBWORDS = 1024, 8192
_PADDING_TOLERANCE = 2e-4
_KEPT_OPEN = 4


class Network:
    """An encoder cut at `layer` that gives `mix` layers side by side, or with `classifies` a token classifier."""

    def __init__(
        self, checkpoint: Checkpoint, device: str, *, classifies: bool, layer: int | None, dtype: str, mix: int
    ) -> None:
        if problem := device_problem(device):
            raise VoteensError(f"The device '{device}' cannot be used: {problem}. Try device = \"cpu\".")
        self._name, self._device, self._classifies = checkpoint.name, torch.device(device), classifies
        self._batch_subwords = _CPU_BATCH_SUBWORDS if self._device.type == "cpu" else _GPU_BATCH_SUBWORDS
        try:
            with loading.quiet():
                config = loading.read_config(checkpoint)
                if not classifies:
                    loading.cut(checkpoint, config, layer)
                self._lower_layers = [] if classifies else loading.lower_layers(config, mix)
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
        self._ignores_padding = self._sees_no_padding()
        self.dtype = lower_precision(self._model, worth_trying(dtype, self._device), self._read_sample)
        """What it computes in, which is float32 where the one that was asked for is slow or too far from that."""

    def width(self, sentence: Pieces) -> int:
        """The subwords in each of a sentence's windows, with their padding."""
        return self._padded(sum(map(len, sentence)))

    def run(self, sentences: Sequence[Pieces]) -> Iterator[Floats]:
        """Each sentence's output, with a row for each token. It is quickest if they are of one `width`."""
        subwords = [list(chain.from_iterable(sentence)) for sentence in sentences]
        for sentence, rows in zip(sentences, self.read(subwords), strict=True):
            lengths = np.array([len(pieces) for pieces in sentence])
            firsts = np.cumsum(lengths) - lengths
            # Token classifiers are trained on each word's first subword.
            yield rows[firsts] if self._classifies else np.add.reduceat(rows, firsts) / lengths[:, None]

    def read(self, texts: Sequence[Sequence[int]]) -> Iterator[Floats]:
        """Each text's output, with a row for each subword. None may be empty. It is quickest in order of length."""
        widths = [min(len(ids), self._window) for ids in texts]
        plans = [plan_windows(len(ids), width) for ids, width in zip(texts, widths, strict=True)]
        windows = (
            ids[start : start + width]
            for ids, width, plan in zip(texts, widths, plans, strict=True)
            for start, _ in plan
        )
        outputs = chain.from_iterable(self._batches(windows))
        for plan in plans:
            yield np.concatenate([next(outputs)[kept] for _, kept in plan])

    def _padded(self, length: int) -> int:
        """It follows from the length alone, so a window is computed in the same shape whatever its batch.

        That matters most in int8, where a change in a last bit can round a value the other way.
        """
        step = max(4, 2 ** length.bit_length() // 32) if self._ignores_padding else 1
        return min(length + -length % step, self._window)

    def _batches(self, windows: Iterator[Sequence[int]]) -> Iterator[list[Floats]]:
        """The outputs for neighbouring windows of one padded width, a batch at a time."""
        for width, alike in groupby(windows, key=lambda window: self._padded(len(window))):
            while batch := list(islice(alike, max(self._batch_subwords // width, 1))):
                yield self._forward(batch, width)

    def _sees_no_padding(self) -> bool:
        """Not so for a network that pools or convolves, such as CANINE."""
        short, long = ([self.splitter.sample] * min(length, self._window) for length in (6, 15))
        alone, padded = self._forward([short])[0], self._forward([short], len(long))[0]
        return bool(np.allclose(alone, padded, rtol=0, atol=_PADDING_TOLERANCE))

    def _read_sample(self) -> Floats:
        texts = (list(chain.from_iterable(self.splitter.split(sentence.split()))) for sentence in SAMPLE)
        return np.concatenate(list(self.read(sorted(texts, key=len))))

    def _find_shortest_input(self) -> None:
        """A network that pools its input fails on a very short one, which is therefore padded."""
        for length in (0, 4, 8, 16):
            self._shortest = length
            with suppress(VoteensError):
                self._forward([[self.splitter.sample]])
                return
        self._forward([[self.splitter.sample]])

    def _forward(self, windows: Sequence[Sequence[int]], width: int = 0) -> list[Floats]:
        inputs = self.splitter.inputs(windows, max(width + self.splitter.added, self._shortest))
        try:
            with torch.inference_mode():
                tensors = {name: torch.from_numpy(array).to(self._device) for name, array in inputs.items()}
                output = self._model(**tensors, return_dict=True, output_hidden_states=bool(self._lower_layers))
                if self._classifies:
                    # With the best logit at 0, rounding to half floats cannot change which is best.
                    values = output.logits - output.logits.amax(-1, True)
                else:
                    lower = [output.hidden_states[layer] for layer in self._lower_layers]
                    values = torch.cat([*lower, output.last_hidden_state], dim=-1)
        except (AssertionError, IndexError, RuntimeError, TypeError, ValueError) as error:
            raise VoteensError(f"The model '{self._name}' cannot be run: {gist(error)}") from None
        rows = values[:, len(self.splitter.opening) :].cpu().numpy()
        return [each[: len(window)] for each, window in zip(rows, windows, strict=True)]


_OPEN: dict[tuple[object, ...], Network] = {}


def open_network(
    checkpoint: Checkpoint, device: str, classifies: bool, layer: int | None, dtype: str, mix: int = 1
) -> Network:
    """The last few stay open. What `auto` opened also serves a saved tagger that names the dtype which it came to."""
    settings = checkpoint, device, classifies, layer, mix
    if (network := _OPEN.get((*settings, dtype))) is None:
        network = Network(checkpoint, device, classifies=classifies, layer=layer, dtype=dtype, mix=mix)
        _OPEN[*settings, dtype] = _OPEN[*settings, network.dtype] = network
        for oldest in list(_OPEN)[:-_KEPT_OPEN]:
            _OPEN.pop(oldest, None)
    return network


def plan_windows(length: int, width: int) -> list[tuple[int, slice]]:
    """Where each window starts, and the part of it to keep. They overlap by half, and meet midway."""
    starts = [*range(0, length - width, max(width // 2, 1)), length - width]
    seams = [0, *((start + following + width) // 2 for start, following in pairwise(starts)), length]
    return [(start, slice(a - start, b - start)) for start, (a, b) in zip(starts, pairwise(seams), strict=True)]
