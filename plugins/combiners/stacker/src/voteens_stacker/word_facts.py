"""The compiled loops of `Evidence`: what a candidate's words and its neighbours say of it."""

import math

import numpy as np

from voteens import Floats, Ints, compiled
from voteens_stacker import keys
from voteens_stacker.keys import CASE, LENGTH, SHAPE, STEM, SUFFIX, WORD, Keys
from voteens_stacker.record import IN_ANY_TYPE, SEEN

NUMBERS, KEYS = 27, 9
_LONG = 6
_TABLE = "int64[::1], int32[::1]"

mixed = compiled("int64, int64")(keys.mixed)


@compiled("int64[::1], int64")
def place_of(table: Keys, key: int) -> int:
    """In a sorted table, or -1."""
    first, count = 0, len(table)
    while count > 1:
        half = count // 2
        first += half * (table[first + half] <= key)
        count -= half
    return first if count and table[first] == key else -1


@compiled(f"{_TABLE}, {_TABLE}, int64, int64", checked=True)
def _count(facts: Keys, counts: Ints, placed: Keys, placed_counts: Ints, fact: int, block: int) -> float:
    place, in_block = place_of(facts, fact), place_of(placed, mixed(fact, block))
    return float((counts[place] if place >= 0 else 0) - (placed_counts[in_block] if in_block >= 0 else 0))


@compiled(f"{_TABLE}, {_TABLE}, int64, int64, int64")
def _history(
    facts: Keys, counts: Ints, placed: Keys, placed_counts: Ints, block: int, type_id: int, thing: int
) -> tuple[float, float, float, float]:
    """Outside the block: the shares of its uses that were of this type, of another and of none; and how many in all."""
    seen = _count(facts, counts, placed, placed_counts, mixed(thing, SEEN), block)
    typed = _count(facts, counts, placed, placed_counts, mixed(thing, IN_ANY_TYPE), block) if seen else 0.0
    same = _count(facts, counts, placed, placed_counts, mixed(thing, type_id), block) if typed else 0.0
    return same / (seen + 1), (typed - same) / (seen + 1), (seen - typed) / (seen + 1), math.log1p(seen) / 4


@compiled("float32[:, ::1], float32[:, ::1], int64[::1], int64[::1]", "float32[:, ::1], int64[:, ::1]", checked=True)
def with_lengths(
    of_members: Floats, overall: Floats, starts: Ints, ends: Ints, numbers: Floats, spelling: Keys
) -> None:
    """Opens each row of `numbers` with the members' facts and the length, and each of `spelling` with the length."""
    width = of_members.shape[1]
    for row in range(len(numbers)):
        for fact in range(width):
            numbers[row, fact] = of_members[row, fact]
        for fact in range(overall.shape[1]):
            numbers[row, width + fact] = overall[row, fact]
        spelling[row, 0] = length = min(ends[row] - starts[row], _LONG)
        numbers[row, width + overall.shape[1]] = length / 3


@compiled("int32[::1], int64[::1], int64[::1]", "int64[::1], int64[::1]", checked=True)
def number_words(word_ids: Ints, starts: Ints, ends: Ints, rows: Ints, wanted: Ints) -> int:
    """Lists the words in and beside the spans, and gives each its row in that list, from 1."""
    count = 0
    for span in range(len(starts)):
        for word in word_ids[max(starts[span] - 1, 0) : ends[span] + 1]:
            if not rows[word]:
                wanted[count] = word
                rows[word] = count = count + 1
    return count


@compiled(
    f"{_TABLE}, {_TABLE}, int64[::1], int64[::1], int32[::1], int64[::1], int64[:, ::1], "
    "int64[::1], int64[::1], int64[::1], int64[::1]",
    "float32[:, :], int64[:, :]",
    checked=True,
)
def describe(
    facts: Keys,
    counts: Ints,
    placed: Keys,
    placed_counts: Ints,
    blocks: Ints,
    offsets: Ints,
    word_ids: Ints,
    rows: Ints,
    described: Keys,
    starts: Ints,
    ends: Ints,
    type_ids: Ints,
    cuts: Keys,
    numbers: Floats,
    words: Keys,
) -> None:
    """Row 0 of `described` is zeros, and stands for the edge of a sentence. The spans are in order."""
    sentence, within = 0, np.empty((3, 4))
    for span, start in enumerate(starts):
        end, given = ends[span], (facts, counts, placed, placed_counts, blocks[span], type_ids[span])
        while offsets[sentence + 1] <= start:
            sentence += 1
        opens, closes = start == offsets[sentence], end >= offsets[sentence + 1]
        before, after = 0 if opens else rows[word_ids[start - 1]], 0 if closes else rows[word_ids[end]]
        name, stems, shape, letters, case = cuts[span], cuts[span], 0, 0, 2
        first = last = 0.0, 0.0, 0.0, 0.0
        means, lows, highs = within[0], within[1], within[2]
        for fact in range(4):
            means[fact], lows[fact], highs[fact] = 0, np.inf, -np.inf
        for place in range(end - start):
            word = described[rows[word_ids[start + place]]]
            name, shape = name + mixed(word[WORD] + place, 0), shape + mixed(word[SHAPE] + place, 0)
            stems += mixed(word[STEM] + place, 0)
            letters, case = letters + word[LENGTH], min(case, word[CASE])
            last = _history(*given, word[STEM])
            first = first if place else last
            for fact in range(4):
                means[fact] += last[fact] / (end - start)
                lows[fact], highs[fact] = min(lows[fact], last[fact]), max(highs[fact], last[fact])

        left, right = _history(*given, described[before, STEM]), _history(*given, described[after, STEM])
        near = left[0], left[2], right[0], right[2], first[0], first[2], last[0], last[2]
        inside = means[0], means[1], means[2], means[3], lows[0], lows[3], highs[0], highs[1], highs[2]
        cases = case / 2, described[before, CASE] / 2, described[after, CASE] / 2
        edges, size = (1.0 * opens, 1.0 * closes), (math.log1p(letters) / 2,)
        for fact, value in enumerate(_history(*given, stems) + near + inside + edges + cases + size):
            numbers[span, fact] = value
        opening, closing = rows[word_ids[start]], rows[word_ids[end - 1]]
        spelling = name, shape, described[opening, WORD], described[closing, WORD], described[closing, SUFFIX]
        beside = described[before, WORD], described[before, SHAPE], described[after, WORD], described[after, SHAPE]
        for fact, key in enumerate(spelling + beside):
            words[span, fact] = key


@compiled("int64[:, ::1], int64[::1], int64[:, ::1], int64", "int64[:, ::1], int64[:, ::1]", checked=True)
def with_types(kinds: Ints, type_ids: Ints, spelling: Keys, no_kind: int, votes: Keys, words: Keys) -> None:
    """`Evidence.votes` and `Evidence.words`, which may have no columns."""
    width = words.shape[1] // 2
    for row, type_id in enumerate(type_ids):
        votes[row, 0] = mixed(no_kind - 1, type_id)
        for member, kind in enumerate(kinds[row]):
            votes[row, member + 1] = 0 if kind == no_kind else mixed(kind, type_id)
        for fact in range(width):
            words[row, fact] = mixed(spelling[row, fact], fact)
            words[row, width + fact] = mixed(words[row, fact], type_id)
