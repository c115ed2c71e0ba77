"""Sets of dictionaries and rules, made from a corpus's training data, and what they find in its held-out text."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping

import attrs

from voteens import Corpus, Spans, Text

Phrase = tuple[str, ...]
_LONGEST = 6


def looked_up(text: Text, entries: Mapping[Phrase, str], key: Callable[[str], str] = str) -> Spans:
    """The longest entry at each place, from left to right."""
    found = []
    for base, tokens in zip(text.offsets.tolist(), text.sentences(), strict=False):
        words, at = tuple(map(key, tokens)), 0
        while at < len(words):
            size = next((n for n in range(min(_LONGEST, len(words) - at), 0, -1) if words[at : at + n] in entries), 0)
            if size:
                found.append((entries[words[at : at + size]], base + at, base + at + size))
            at += size or 1
    return Spans.from_triples(found)


@attrs.frozen
class RuleMaker:
    train: Corpus
    text: Text

    def entries(self, least: float, key: Callable[[str], str] = str) -> dict[Phrase, str]:
        """The phrases that have one type in at least this share of their uses."""
        tokens, types = tuple(map(key, self.train.text.tokens)), defaultdict[Phrase, Counter[str]](Counter)
        for kind, start, end in self.train.entities.outermost():
            types[tokens[start:end]][kind] += 1
        sizes = range(1, _LONGEST + 1)
        uses = Counter(x for n in sizes for at in range(len(tokens)) if (x := tokens[at : at + n]) in types)
        usual = {phrase: counts.most_common(1)[0] for phrase, counts in types.items()}
        return {phrase: kind for phrase, (kind, count) in usual.items() if count >= least * uses[phrase]}

    def dictionary(self, share: float, salt: str, kind: str | None = None, least: float = 0.6) -> Spans:
        def is_drawn(phrase: Phrase) -> bool:
            return zlib.crc32(" ".join((salt, *phrase)).encode()[::-1]) % 997 < 997 * share

        entries = self.entries(least).items()
        return looked_up(self.text, {x: its for x, its in entries if kind in (None, its) and is_drawn(x)})

    def endings(self, least: float) -> Spans:
        def ending(word: str) -> str:
            return word[-4:]

        return looked_up(self.text, self.entries(least, ending), ending)

    def any_case(self) -> Spans:
        return looked_up(self.text, self.entries(0.05, str.lower), str.lower)

    def after_cues(self, least: float) -> Spans:
        """The word after one that is often followed by an entity."""
        tokens = self.train.text.tokens
        uses, cued = Counter(tokens), Counter((tokens[start - 1], kind) for kind, start, _ in self.train.entities)
        cues = {word: kind for (word, kind), count in cued.items() if count >= max(3, least * uses[word])}
        pairs = zip(self.text.offsets.tolist(), self.text.sentences(), strict=False)
        return Spans.from_triples(
            (cues[word], base + at, base + at + 1)
            for base, words in pairs
            for at, word in enumerate(words[:-1], 1)
            if word in cues
        )

    def sets(self) -> Iterator[tuple[str, list[Spans]]]:
        counts = self.train.entities.type_counts()
        types = sorted(counts, key=lambda kind: -counts[kind])[:4]
        by_type = [self.dictionary(0.6, salt, kind) for kind in types for salt in "ab"]
        yield "two dictionaries for each type", by_type
        yield "four small dictionaries of all types", [self.dictionary(0.3, salt) for salt in "abcd"]
        yield "three large dictionaries", [self.dictionary(0.65, salt) for salt in "abc"]
        yield "precise and sloppy", [*by_type[::2], self.endings(0.5), self.after_cues(0.3), self.any_case()]
