"""A language: what is known of it before any training."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import attrs

from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.corpus.tokenizing import split_plainly


@attrs.frozen(eq=False)
class Language:
    """Every field has a default, and `Language()` stands for no language in particular."""

    description: str = ""
    scripts: tuple[str, ...] = ()
    """The Unicode scripts that it is written in, such as `Devanagari`."""
    right_to_left: bool = False
    tagsets: Mapping[str, Mapping[str, str]] = attrs.field(factory=dict)
    """Named mappings from a corpus's types to new ones. A type that a mapping leaves out goes to `O`."""
    stop_words: frozenset[str] = frozenset()
    """Common words that say little, written in Unicode's form NFC."""
    rare_below: int = 10
    """A word seen fewer times than this in training is infrequent."""
    split: Callable[[str], Iterable[Sequence[tuple[int, int]]]] = split_plainly
    """One line of raw text into sentences, each as its tokens' (start, end) in the characters of the line.

    `"Ram is. Go"` may give `[[(0, 3), (4, 6), (6, 7)], [(8, 10)]]`, and a blank line gives no sentence. Ends are
    exclusive, tokens are in order, every character but white space is in one, and none starts with a combining mark.
    """
    rules: Mapping[str, Callable[[Text, Spans], Spans]] = attrs.field(factory=dict)
    """Named rules that an experiment may run on the final entities. Each returns all entities, old and new.

    `rule(text, entities)` counts tokens from the start of the whole text, and usually ends in
    `Spans.join([entities, Spans.from_triples(new)])`. A new entity stays within a sentence, repeats no old one, and
    may lie inside one but not cross it. A rule may list the `types` that it writes, which a tagset must then have.
    """
