"""Join labelled words into entities."""

from collections.abc import Iterator, Sequence

import numpy as np
import regex

from voteens import Floats, Mention
from voteens_hf.words import UNSPACED, Places

_UNSPACED = regex.compile(UNSPACED)


def find_entities(text: str, words: Places, logits: Floats, labels: Sequence[str]) -> Iterator[Mention]:
    """From each word's logits for labels in BIOES. The confidence is the mean chance of the type over the words."""
    types = np.array([label[2:] for label in labels])
    chances, best = np.exp(logits, dtype=np.float64), logits.argmax(axis=1)
    sureness = (chances * (types[:, None] == types)[best]).sum(axis=1) / chances.sum(axis=1)
    chosen = [labels[number] for number in best]
    runs: list[list[int]] = []
    for at in np.flatnonzero(types[best] != "").tolist():
        before, label = chosen[at - 1] if at else "O", chosen[at]
        continues = before[0] in "BI" and label[0] in "IE"
        if before[2:] == label[2:] and (continues or _are_one_word(text, words[at - 1][1], words[at][0])):
            runs[-1].append(at)
        else:
            runs.append([at])
    for run in runs:
        start, end = words[run[0]][0], words[run[-1]][1]
        yield Mention(chosen[run[0]][2:], start, end, text[start:end], float(sureness[run].mean()))


def _are_one_word(text: str, end: int, start: int) -> bool:
    """As the parts of `U.S.` or `O'Neil` are. Many models were trained on such words whole, and say `B-` throughout."""
    return end == start and not _UNSPACED.search(text, start - 1, start + 1)
