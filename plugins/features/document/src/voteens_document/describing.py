"""The features of each part of the set, and the word lists that they need."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, groupby

import attrs
import numpy as np

from voteens import Ints, State, Text, TokenFeature, WordFeature
from voteens_document.layout import LINE_START, Layout

_LEAST_USES = 5
_COMMON_SHARE = 0.2
"""A word that is in this share of the training documents is no name that one of them has introduced."""
_SIDES = ("joins_left", "joins_right")
_NEAR = (-1, 0, 1)
_FAR = (-4, -3, 3)
_LONGEST_NUMBER, _LONGEST_SHAPE = 10, 6
_KINDS = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "a", "Nd": "9"} | dict.fromkeys(("Lm", "Mn", "Mc", "Me", "Cf"), "")


def learn(text: Text) -> State:
    layout = Layout(text, is_by_sentence=False)
    count = len(layout.names)
    uses = np.bincount(layout.words, minlength=count)
    documents = np.bincount(np.unique(layout.documents * count + layout.words) % count, minlength=count)
    is_common = documents >= max(_COMMON_SHARE * len(np.unique(layout.documents)), _LEAST_USES)
    lists = {"known": uses >= _LEAST_USES, "common": is_common}
    is_joined = np.zeros(len(text), dtype=bool) if text.gaps is None else text.gaps == 0
    for side, joins in zip(_SIDES, (is_joined, np.roll(is_joined, -1)), strict=True):
        is_mark = np.array([bool(name) and not name[0].isalnum() for name in layout.names])
        lists[side] = lists["known"] & is_mark & (2 * np.bincount(layout.words[joins], minlength=count) > uses)
    words = {key: "\n".join(compress(layout.names, chosen)) for key, chosen in lists.items()}
    is_one_line = len(np.unique(layout.line_starts)) == len(np.unique(layout.documents))
    return {**words, "had_gaps": text.gaps is not None, "is_one_line": is_one_line}


def describe(part: str, text: Text, state: State) -> Sequence[WordFeature | TokenFeature]:
    # Bare tokens seldom mark their documents, and unrelated sentences must not be read as one.
    is_by_sentence = state["had_gaps"] and text.gaps is None
    layout = text.memo(("layout", is_by_sentence), partial(Layout, text, is_by_sentence))
    key = "document", part, *state.values()
    return text.memo(key, lambda: list(_PARTS[part](layout, state)))


def _field(layout: Layout, state: State) -> Iterator[TokenFeature]:
    yield _of_words("field", layout.fields, layout, state)


def _line(layout: Layout, state: State) -> Iterator[TokenFeature]:
    # The first word of a whole document only tells the training documents apart.
    if not state.get("is_one_line"):
        yield _of_words("line", layout.words[layout.line_starts], layout, state)


def _mentions(layout: Layout, state: State) -> Iterator[TokenFeature]:
    others, nothing = layout.other_mentions, layout.nothing
    has_other = (others >= 0) & ~_are_listed(layout, state["common"])[layout.words]
    fields = np.where(has_other, layout.short_fields[others], nothing)
    yield _of_words("field elsewhere", fields, layout, state, _NEAR)
    for name, offset in (("before", -1), ("after", 1)):
        beside = layout.text.shift(layout.words, offset, nothing)[others]
        yield _of_words(f"{name} elsewhere", np.where(has_other, beside, nothing), layout, state)


def _patterns(layout: Layout, state: State) -> Iterator[WordFeature | TokenFeature]:
    text, number_of = layout.text, {"": 0}
    shapes = np.array([number_of.setdefault(_shape(word), len(number_of)) for word in text.words], dtype=np.int64)
    around = [text.shift(shapes[text.word_ids], offset, 0) for offset in _NEAR]
    yield _of_tuples("shapes", around, list(number_of), _NEAR)
    yield WordFeature("digits", _digit_count, _NEAR)
    yield WordFeature("far", _IfListed(state["known"]), _FAR)
    common = np.where(_are_listed(layout, state["common"])[layout.words], layout.words, layout.nothing)
    yield _of_tuples("pair", [text.shift(common, -1, layout.nothing), common], layout.names, _NEAR)


def _spacing(layout: Layout, state: State) -> Iterator[TokenFeature]:
    text, gaps = layout.text, layout.text.gaps
    if gaps is None or not state["had_gaps"]:
        # Bare tokens are spaced as their words mostly were in training.
        joins_left, joins_right = (_are_listed(layout, state[side])[layout.words] for side in _SIDES)
        gaps = np.where(joins_left | np.roll(joins_right, 1), 0, 1)
        gaps[text.offsets[:-1]] = LINE_START
    after = np.where(np.diff(layout.documents, append=-1) != 0, LINE_START, np.roll(gaps, -1))
    yield _of_tuples("spacing", [gaps, after], ["none", "space", "wide", "line"], _NEAR)


_PARTS: dict[str, Callable[[Layout, State], Iterable[WordFeature | TokenFeature]]] = {
    "field": _field,
    "line": _line,
    "mentions": _mentions,
    "patterns": _patterns,
    "spacing": _spacing,
}


def _of_words(name: str, words: Ints, layout: Layout, state: State, offsets: Sequence[int] = (0,)) -> TokenFeature:
    """Each token has one of the layout's words as its value, if training saw that word often enough."""
    known = np.where(_are_listed(layout, state["known"])[words], words, layout.nothing)
    return _of_tuples(name, [known], layout.names, offsets)


def _of_tuples(name: str, columns: Sequence[Ints], values: Sequence[str], offsets: Sequence[int]) -> TokenFeature:
    """Each token has a number in each column, and the `values` of those numbers together are its value."""
    sizes = (len(values),) * len(columns)
    distinct, rows = np.unique(np.ravel_multi_index(tuple(columns), sizes), return_inverse=True)
    tuples = zip(*(each.tolist() for each in np.unravel_index(distinct, sizes)), strict=True)
    return TokenFeature(name, [" ".join(map(values.__getitem__, each)) for each in tuples], rows, offsets)


def _are_listed(layout: Layout, listed: str) -> np.ndarray:
    return layout.text.memo(("listed", listed), lambda: np.array(list(map(_set_of(listed).__contains__, layout.names))))


@lru_cache(maxsize=16)
def _set_of(listed: str) -> frozenset[str]:
    return frozenset(listed.split("\n"))


@attrs.frozen
class _IfListed:
    listed: str

    def __call__(self, word: str) -> str:
        return folded if (folded := word.casefold()) in _set_of(self.listed) else ""


def _digit_count(word: str) -> str:
    return str(min(len(word), _LONGEST_NUMBER)) if word.isdigit() else ""


@lru_cache(maxsize=2**16)
def _shape(word: str) -> str:
    """A symbol for each run of like characters, or the length of a number, which tells a year from a postal code."""
    kinds = "".join(_KINDS.get(unicodedata.category(each), each) for each in word)
    runs = ("XX" if kind == "X" and len(list(run)) > 1 else kind for kind, run in groupby(kinds))
    return f"#{_digit_count(word)}" if word.isdigit() else "".join(runs)[:_LONGEST_SHAPE]
