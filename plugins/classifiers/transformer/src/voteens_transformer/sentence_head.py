"""The head of `encoder` that reads a whole sentence: a hidden layer, and a small LSTM each way over that."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import Any, Self

import attrs
import numpy as np
import torch

from voteens import Floats, Ints, State
from voteens_transformer.related import related_by_epoch

_BATCH_TOKENS, _MIN_STEPS = 256, 200
_LEARNING_RATE, _WARM_UP_SHARE, _WEIGHT_DECAY = 3e-3, 0.05, 0.05
_INPUT_DROPOUT, _HIDDEN_DROPOUT, _LSTM_DROPOUT = 0.3, 0.15, 0.3


@attrs.frozen(eq=False)
class SentenceHead:
    layers: Any

    @classmethod
    def fit(
        cls,
        vectors: Floats,
        targets: Ints,
        offsets: Ints,
        rng: np.random.Generator,
        *,
        hidden: int,
        epochs: int,
        own: int | None = None,
    ) -> Self:
        """By AdamW on each token's cross-entropy. Classes count from 0, and each occurs.

        If some tokens are related text, `own` is the number of those before them.
        """
        sample = vectors[:: ceil(len(vectors) / 10_000)].astype(np.float32)
        mean, spread = torch.from_numpy(sample.mean(axis=0)), torch.from_numpy(sample.std(axis=0) + 1e-3)
        counts = np.bincount(targets)
        layers = _layers(len(mean), hidden, len(counts))
        weights = {}
        for name, parameter in layers.named_parameters():
            bound = (layers["lstm"].hidden_size if name.startswith("lstm") else parameter.shape[-1]) ** -0.5
            weights[name] = rng.uniform(-bound, bound, tuple(parameter.shape))
        head = cls.load(weights | {"output.bias": np.log(counts / len(targets)) / 2})
        optimizer = torch.optim.AdamW(head.layers.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
        batches = _batches(offsets, int(np.searchsorted(offsets, own or len(targets))), epochs, rng)
        with _one_thread(), torch.enable_grad():
            for step, (starts, length) in enumerate(batches):
                tokens, done = starts + np.arange(length)[:, None], step / len(batches)
                rise = (step + 1) / (_WARM_UP_SHARE * len(batches))
                optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(rise, 1 - done)
                scores = head._forward((torch.from_numpy(vectors[tokens]).float() - mean) / spread, rng)
                wanted = torch.from_numpy(targets[tokens]).long()
                loss = torch.nn.functional.cross_entropy(scores.flatten(0, 1), wanted.flatten(), reduction="sum")
                optimizer.zero_grad()
                (loss / _BATCH_TOKENS).backward()
                optimizer.step()
            # The standardising goes into the first layer, so that tagging takes the vectors as they are.
            first = head.layers["hidden"].requires_grad_(False)
            first.weight /= spread
            first.bias -= first.weight @ mean
        return head

    @classmethod
    def load(cls, state: State) -> Self:
        hidden, width = state["hidden.weight"].shape
        layers = _layers(width, hidden, len(state["output.bias"]))
        tensors = {name: torch.tensor(array, dtype=torch.float32) for name, array in state.items()}
        try:
            layers.load_state_dict(tensors, assign=True)
        except RuntimeError:
            raise ValueError("the arrays of the encoder's head do not fit together") from None
        return cls(layers)

    def save(self) -> State:
        return {name: tensor.numpy() for name, tensor in self.layers.state_dict().items()}

    def scores(self, vectors: Floats) -> Floats:
        """`[tokens, classes]` for one sentence: the log of each class's chance, but for a constant in each row."""
        with _one_thread(), torch.inference_mode():
            return np.asarray(self._forward(torch.from_numpy(vectors.astype(np.float32))[:, None])[:, 0].numpy())

    def _forward(self, inputs: Any, rng: np.random.Generator | None = None) -> Any:
        """For `[tokens, sentences, width]`. With `rng`, as in training."""

        def dropout(values: Any, share: float) -> Any:
            if rng is None:
                return values
            # Random bytes are several times as quick as torch's own dropout, and leave its global generator alone.
            kept = rng.integers(256, size=tuple(values.shape), dtype=np.uint8) >= round(share * 256)
            return values * torch.from_numpy(kept * np.float32(1 / (1 - share)))

        own = dropout(self.layers["hidden"](dropout(inputs, _INPUT_DROPOUT)).relu(), _HIDDEN_DROPOUT)
        context = dropout(self.layers["lstm"](own)[0], _LSTM_DROPOUT)
        return self.layers["output"](torch.cat([own, context], dim=-1))


def _layers(width: int, hidden: int, classes: int) -> Any:
    """With shapes, and no values yet."""
    memory = ceil(hidden / 4)
    return torch.nn.ModuleDict(
        {
            "hidden": torch.nn.Linear(width, hidden, device="meta"),
            "lstm": torch.nn.LSTM(hidden, memory, bidirectional=True, device="meta"),
            "output": torch.nn.Linear(hidden + 2 * memory, classes, device="meta"),
        }
    )


def _batches(offsets: Ints, own: int, epochs: int, rng: np.random.Generator) -> list[tuple[Ints, int]]:
    """Each step's sentences, as their first tokens and their one length. A small corpus gets more epochs."""
    lengths = np.diff(offsets)
    own_steps = sum(map(_step_count, *np.unique(lengths[:own], return_counts=True)))
    batches: list[tuple[Ints, int]] = []
    for related in related_by_epoch(own, len(lengths), max(epochs, ceil(_MIN_STEPS / own_steps)), rng):
        pool = np.concatenate([np.arange(own), related])
        starts = {int(length): offsets[pool[lengths[pool] == length]] for length in np.unique(lengths[pool])}
        epoch = [
            (part, length)
            for length, each in starts.items()
            for part in np.array_split(rng.permutation(each), _step_count(length, len(each)))
        ]
        batches += [epoch[at] for at in rng.permutation(len(epoch))]
    return batches


def _step_count(length: int, sentences: int) -> int:
    return int(np.clip(round(sentences * length / _BATCH_TOKENS), 1, sentences))


@contextmanager
def _one_thread() -> Iterator[None]:
    """Sums are then in one order however many workers there are. More threads do not speed so small a network."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
