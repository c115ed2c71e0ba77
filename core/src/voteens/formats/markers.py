"""What a model leaves among its labels that is no entity: markers such as [CLS], and the pieces of words."""

import re
from collections.abc import Callable, Sequence

import attrs

from voteens.corpus.sentences import Sentence
from voteens.interfaces.source import Source

IGNORED_NUMBER = "-100"
"""The label that training skips, in PyTorch and Hugging Face."""

_MARKER = re.compile(r"[\[<]/?(cls|sep|pad|unk|mask|bos|eos|start|stop|end|s|x)[\]>]", re.IGNORECASE)
# These could be types, so they are markers only among labels that have prefixes.
_BARE_MARKER = re.compile(r"X|PAD|UNK|CLS|SEP|IGN|IGNORE|N/?A|NaN|None|null", re.IGNORECASE)
_PIECE = "##"


def is_marker(label: str, among_prefixes: bool) -> bool:
    return bool(
        _MARKER.fullmatch(label) or label == IGNORED_NUMBER or (among_prefixes and _BARE_MARKER.fullmatch(label))
    )


def without_markers(
    source: Source, sentence: Sentence, layers: Sequence[Sequence[str]], marks: Callable[[str], bool]
) -> tuple[Sentence, Sequence[Sequence[str]]]:
    """Leave out a model's own tokens, and join word pieces to their words, where the label is a marker."""
    kept: list[int] = []
    tokens: list[str] = []
    for index, (token, label) in enumerate(zip(sentence.tokens, layers[0], strict=True)):
        if marks(label) and _MARKER.fullmatch(token) and "unk" not in token.lower():
            source.repair(sentence.lines[index], "a token is a model's own marker", "it is left out", token)
        elif marks(label) and tokens and token.startswith(_PIECE) and token != _PIECE:
            source.repair(
                sentence.lines[index], "a token is a piece of a word", "it is joined to the one before", token
            )
            tokens[-1] += token.removeprefix(_PIECE)
        else:
            kept.append(index)
            tokens.append(token)
    columns = {name: tuple(values[at] for at in kept) for name, values in sentence.columns.items()}
    lines = tuple(sentence.lines[at] for at in kept)
    shorter = attrs.evolve(sentence, tokens=tuple(tokens), columns=columns, lines=lines)
    return shorter, [[labels[at] for at in kept] for labels in layers]
