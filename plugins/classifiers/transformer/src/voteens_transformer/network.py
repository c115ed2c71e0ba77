"""Run a pretrained network over tokens. The only module that imports torch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.torch import load_file

from voteens import Floats, Ints, VoteensError
from voteens_transformer.checkpoint import WEIGHTS, Checkpoint, gist

MAX_WINDOW_SUBWORDS = 512
_CPU_BATCH_SUBWORDS, _GPU_BATCH_SUBWORDS = 1024, 8192

Pieces = Sequence[Sequence[int]]
"""A sentence as the subwords of each of its tokens."""


class Network:
    """An encoder cut at `layer`, or with `classifies` a whole token-classification model."""

    def __init__(self, checkpoint: Checkpoint, device: str, *, classifies: bool, layer: int | None) -> None:
        if problem := device_problem(device):
            raise VoteensError(f"The device '{device}' cannot be used: {problem}. Try device = \"cpu\".")
        self._device, self._classifies = torch.device(device), classifies
        try:
            with _quiet():
                config = _read_config(checkpoint)
                if not classifies:
                    config.num_hidden_layers = _choose_layer(checkpoint, config.num_hidden_layers, layer)
                self._tokenizer = _read_tokenizer(checkpoint)
                self._model = _read_weights(checkpoint, config, classifies).to(self._device).eval()
            probe = self._tokenizer("a", return_special_tokens_mask=True)
            ordinary = np.flatnonzero(np.logical_not(probe["special_tokens_mask"]))
            self._opening, self._closing = probe["input_ids"][: ordinary[0]], probe["input_ids"][ordinary[-1] + 1 :]
            # RoBERTa's family numbers positions from 2.
            positions = getattr(config, "max_position_embeddings", MAX_WINDOW_SUBWORDS) - 2
            limit = min(positions, self._tokenizer.model_max_length, MAX_WINDOW_SUBWORDS)
            self._window = int(limit) - len(self._opening) - len(self._closing)
            self._forward(np.array([self.split(["a"])[0]]))
        except VoteensError:
            raise
        except Exception as error:  # Each architecture and file format fails in a way of its own.
            raise VoteensError(f"Cannot load the model '{checkpoint.name}': {gist(error)}") from None

    def split(self, tokens: Sequence[str]) -> Pieces:
        """Each token's subwords. A token that the tokenizer drops, such as a lone joiner, is an unknown word."""
        # The space makes byte-level tokenizers see the start of a word. The others ignore it.
        spaced = [" " + token.encode(errors="replace").decode() for token in tokens]
        ids = self._tokenizer(spaced, add_special_tokens=False, verbose=False)["input_ids"]
        return [pieces or [self._tokenizer.unk_token_id or 0] for pieces in ids]

    def width(self, sentence: Pieces) -> int:
        """The subwords in each of a sentence's windows."""
        return min(sum(map(len, sentence)), self._window)

    def run(self, sentences: Sequence[Pieces], width: int) -> Iterator[Floats]:
        """For sentences of one width, each one's output, with a row for each token.

        Equal widths need no padding, so a sentence's companions can change only how BLAS rounds its numbers.
        """
        subwords = [np.fromiter(chain.from_iterable(sentence), np.int64) for sentence in sentences]
        plans = [plan_windows(len(ids), width) for ids in subwords]
        windows = [ids[start : start + width] for ids, plan in zip(subwords, plans, strict=True) for start, _ in plan]
        step = (_CPU_BATCH_SUBWORDS if self._device.type == "cpu" else _GPU_BATCH_SUBWORDS) // width
        outputs = chain.from_iterable(
            self._forward(np.stack(windows[first : first + step])) for first in range(0, len(windows), step)
        )
        for sentence, plan in zip(sentences, plans, strict=True):
            yield self._pool(np.concatenate([next(outputs)[kept] for _, kept in plan]), sentence)

    def _forward(self, windows: Ints) -> Floats:
        ids = torch.tensor([self._opening + row + self._closing for row in windows.tolist()], device=self._device)
        with torch.inference_mode():
            output = self._model(input_ids=ids, attention_mask=torch.ones_like(ids), return_dict=True)
            # With the best logit at 0, rounding to half floats cannot change which is best.
            values = output.logits - output.logits.amax(-1, True) if self._classifies else output.last_hidden_state
        return np.asarray(values[:, len(self._opening) :][:, : windows.shape[1]].cpu().numpy())

    def _pool(self, rows: Floats, sentence: Pieces) -> Floats:
        lengths = np.array([len(pieces) for pieces in sentence])
        firsts = np.cumsum(lengths) - lengths
        if self._classifies:
            # Token classifiers are trained on each word's first subword.
            return np.asarray(rows[firsts])
        return np.asarray(np.add.reduceat(rows, firsts) / lengths[:, None])


@lru_cache(maxsize=2)
def open_network(checkpoint: Checkpoint, device: str, classifies: bool, layer: int | None) -> Network:
    return Network(checkpoint, device, classifies=classifies, layer=layer)


def plan_windows(length: int, width: int) -> list[tuple[int, slice]]:
    """Where each window starts, and the part of it to keep. They overlap by half, and meet midway."""
    starts = [*range(0, length - width, max(width // 2, 1)), length - width]
    seams = [0, *((start + following + width) // 2 for start, following in pairwise(starts)), length]
    return [(start, slice(a - start, b - start)) for start, (a, b) in zip(starts, pairwise(seams), strict=True)]


def device_problem(device: str) -> str | None:
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        return gist(error).partition(". ")[0].rstrip(".")
    return None


def _choose_layer(checkpoint: Checkpoint, depth: int, layer: int | None) -> int:
    if layer is not None and layer > depth:
        raise VoteensError(f"layer is {layer}, but '{checkpoint.name}' has {depth} layers. Choose from 1 to {depth}.")
    return layer or round(depth * 2 / 3)


def _read_config(checkpoint: Checkpoint) -> Any:
    settings = checkpoint.settings()
    if settings.get("model_type") not in transformers.CONFIG_MAPPING:
        raise VoteensError(
            f"'{checkpoint.name}' is of a type that transformers {transformers.__version__} does not include "
            f"({settings.get('model_type')}), and code that comes with a model is never run. Choose another model."
        )
    if settings.get("quantization_config"):
        raise VoteensError(f"'{checkpoint.name}' is quantised. Choose the model that it was made from.")
    return transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)


def _read_tokenizer(checkpoint: Checkpoint) -> Any:
    # A user's token that is spelt like [SEP] or <s> is only text.
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        checkpoint.folder, trust_remote_code=False, split_special_tokens=True
    )
    # With no vocabulary file, transformers makes up a tokenizer to which every word is unknown.
    if not any((checkpoint.folder / name).is_file() for name in tokenizer.vocab_files_names.values()):
        raise VoteensError(f"'{checkpoint.name}' has no tokenizer. Save it there with tokenizer.save_pretrained().")
    return tokenizer


def _read_weights(checkpoint: Checkpoint, config: Any, classifies: bool) -> Any:
    architectures = transformers.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING if classifies else transformers.MODEL_MAPPING
    if type(config) not in architectures or getattr(config, "is_encoder_decoder", False):
        raise VoteensError(f"'{checkpoint.name}' is a {config.model_type} model. Choose an encoder such as BERT.")
    # Given a folder, transformers would follow its settings to pickles, adapters and downloaded attention kernels.
    tensors = {name: tensor for file in checkpoint.folder.glob(WEIGHTS) for name, tensor in load_file(file).items()}
    model, report = architectures[type(config)].from_pretrained(
        None,
        config=config,
        state_dict=tensors,
        dtype=torch.float32,
        attn_implementation="eager",
        output_loading_info=True,
    )
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        kind = "a token-classification model" if classifies else "a whole encoder"
        raise VoteensError(f"'{checkpoint.name}' is not {kind}: it has no weights for {missing[0]}.")
    return model


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the library's own bars, and its report on the layers that were cut off."""
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
