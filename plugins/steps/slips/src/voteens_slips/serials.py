"""Running numbers at the start of sentences: finding them from the tokens alone, and dropping them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import compress, pairwise

import attrs
import numpy as np

from voteens import Corpus, Ints, Notice, Spans, Text, offsets_of

# Digits of any script, bare or marked as in a list: 7, 7., 7), (7), ۷۔
_NUMBER = re.compile(r"[\ufeff\u200e\u200f]*[(\[]?(\d{1,9})[.):\]۔।]?")
_WIDEST_STEP = 10
_FEWEST = 3
_YEARS = range(1700, 2100)


def numbered_sentences(corpus: Corpus) -> Ints:
    """The sentences that open with a running number, in the files where at least half of them do."""
    openings: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for sentence, start in enumerate(corpus.text.offsets[:-1].tolist()):
        if number := _NUMBER.fullmatch(corpus.text.tokens[start]):
            openings[corpus.files[sentence]].append((sentence, int(number[1])))
    sizes = Counter(corpus.files)
    found = []
    for file, numbered in openings.items():
        running = _running([value for _, value in numbered])
        if len(running) >= max(_FEWEST, sizes[file] / 2):
            found += [numbered[index][0] for index in running]
    return np.array(sorted(found), dtype=np.int64)


def drop_serial_numbers(corpus: Corpus) -> Corpus:
    """An entity that took in its sentence's number keeps its other tokens. A sentence with nothing else goes."""
    serials = corpus.text.offsets[numbered_sentences(corpus)]
    if not len(serials):
        return corpus
    text, entities = corpus.text, corpus.entities
    kept = np.ones(len(text), dtype=bool)
    kept[serials] = False
    new_position = offsets_of(kept.astype(np.int64))
    lengths = np.diff(new_position[text.offsets])
    moved = attrs.evolve(entities, starts=new_position[entities.starts], ends=new_position[entities.ends])
    notice = Notice(f"dropped the serial number that opens {len(serials):,} sentences.", corpus.place(serials[0]))
    return Corpus(
        Text(
            tuple(compress(text.tokens, kept)),
            offsets_of(lengths[lengths > 0]),
            {name: tuple(compress(values, kept)) for name, values in text.columns.items()},
            text.documents[lengths > 0],
            None if text.gaps is None else np.maximum.reduceat(text.gaps, np.append(0, np.flatnonzero(kept) + 1)[:-1]),
        ),
        _distinct(moved[moved.ends > moved.starts].in_order()),
        tuple(compress(corpus.files, lengths)),
        corpus.lines[kept],
        (*corpus.notices, notice),
        raw=corpus.raw and attrs.evolve(corpus.raw, starts=corpus.raw.starts[kept], ends=corpus.raw.ends[kept]),
        abstains=None if corpus.abstains is None else corpus.abstains[lengths > 0],
        records=tuple(compress(corpus.records, lengths)),
    )


def _distinct(entities: Spans) -> Spans:
    _, firsts = np.unique(np.stack([*entities.extents(), entities.type_ids]), axis=1, return_index=True)
    return entities[np.sort(firsts)]


def _running(values: list[int]) -> set[int]:
    """Which values are part of a count that may skip and start again. None, if they do not count up on the whole."""
    orderly = sum(_follows(before, after) or after == 1 < before for before, after in pairwise(values))
    if orderly < 2 / 3 * (len(values) - 1) or all(value in _YEARS for value in values):
        return set()
    # Looking two back steps over a sentence that has no serial and opens with a number of its own.
    pairs = ((index - back, index) for back in (1, 2) for index in range(back, len(values)))
    return {index for pair in pairs if _follows(values[pair[0]], values[pair[1]]) for index in pair}


def _follows(before: int, after: int) -> bool:
    return 0 < after - before <= _WIDEST_STEP


def serial_notices(splits: Mapping[str, Corpus], with_files: Collection[str]) -> Iterator[Notice]:
    for name, corpus in splits.items():
        # Serial numbers are judged by whole files, and a share of train may have only the numbered part of one.
        if name in with_files and len(numbered := numbered_sentences(corpus)):
            yield Notice(
                f"{len(numbered):,} of the {corpus.text.sentence_count:,} sentences of {name} open with a serial "
                "number, which taggers mistake for an entity. Set drop_serial_numbers = true under [data].",
                corpus.place(corpus.text.offsets[numbered[0]]),
            )
