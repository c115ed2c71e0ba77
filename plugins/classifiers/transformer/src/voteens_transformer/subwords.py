"""Turn text into a network's input."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from voteens import Ints

Pieces = Sequence[Sequence[int]]
"""A sentence as the subwords of each of its tokens."""


class Splitter:
    """A model's tokenizer, and what that puts round a text."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        probe = tokenizer("a", return_special_tokens_mask=True)
        ordinary = np.flatnonzero(np.logical_not(probe["special_tokens_mask"]))
        self.opening, self._closing = probe["input_ids"][: ordinary[0]], probe["input_ids"][ordinary[-1] + 1 :]
        self.added = len(self.opening) + len(self._closing)
        self.sample: int = probe["input_ids"][ordinary[-1]]
        """Any ordinary subword."""
        self.limit: float = tokenizer.model_max_length
        self.knows_offsets: bool = tokenizer.is_fast
        # XLNet and Funnel give a special token a segment of its own.
        segments = probe.get("token_type_ids", ())
        self._segments = (segments[: ordinary[0]], segments[ordinary[-1] + 1 :]) if any(segments) else None

    def split(self, tokens: Sequence[str]) -> Pieces:
        """Each token's subwords. A token that the tokenizer drops, such as a lone joiner, is an unknown word."""
        # A space in front makes byte-level tokenizers see the start of a word, and most others ignore it. One with no
        # vocabulary reads it as a character, which must not be the word's first.
        form = " {}" if self._tokenizer.vocab_files_names else "{} "
        spaced = [form.format(_encodable(token)) for token in tokens]
        ids = self._tokenizer(spaced, add_special_tokens=False, verbose=False)["input_ids"] if spaced else []
        return [pieces or [self._tokenizer.unk_token_id or 0] for pieces in ids]

    def locate(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The subwords of raw text, and each one's (start, end) in it. Only if it `knows_offsets`."""
        found = self._tokenizer(_encodable(text), add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        return found["input_ids"], found["offset_mapping"]

    def inputs(self, windows: Sequence[Sequence[int]], shortest: int) -> dict[str, Ints]:
        """A batch of windows with their special tokens, padded at the end."""
        shape = len(windows), max(max(map(len, windows)) + self.added, shortest)
        ids = np.full(shape, self._tokenizer.pad_token_id or 0, np.int64)
        mask, segments = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        for row, window in enumerate(windows):
            end = len(window) + self.added
            ids[row, :end], mask[row, :end] = [*self.opening, *window, *self._closing], 1
            if self._segments:
                segments[row, :end] = [*self._segments[0], *[0] * len(window), *self._segments[1]]
        return {"input_ids": ids, "attention_mask": mask} | ({"token_type_ids": segments} if self._segments else {})


def _encodable(text: str) -> str:
    """With a question mark for each lone surrogate."""
    return text.encode(errors="replace").decode()
