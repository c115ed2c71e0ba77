"""What must hold of sentences, whichever format gave them."""

import attrs

from voteens.base.limits import MAX_NESTING, MAX_SENTENCE_TOKENS, MAX_TYPES
from voteens.base.repairs import shown
from voteens.corpus.sentences import Sentence
from voteens.corpus.spans import OUTSIDE
from voteens.formats.label_parsing import too_many_types
from voteens.formats.table import too_long
from voteens.interfaces.source import Source

_LONGEST_LIKELY_SENTENCE = 2_000
_MOST_LIKELY_SINGLE_WORDS = 50


@attrs.define
class SentenceBreaks:
    """Watches a file's sentences for signs that its breaks were lost, or doubled."""

    source: Source
    count: int = 0
    longest: int = 0
    first_line: int = 0

    def add(self, sentence: Sentence) -> None:
        self.count, self.longest = self.count + 1, max(self.longest, len(sentence.tokens))
        self.first_line = self.first_line or next(iter(sentence.lines), 1)

    def report(self) -> None:
        if self.count == 1 and self.longest > _LONGEST_LIKELY_SENTENCE:
            self.source.repair(self.first_line, "a file has no sentence breaks", "it is read as one sentence")
        if self.count > _MOST_LIKELY_SINGLE_WORDS and self.longest == 1:
            fault = "a file has a sentence break after every token"
            self.source.repair(self.first_line, fault, "each token is read as a sentence")


def check_sentence(source: Source, sentence: Sentence, types: set[str]) -> None:
    """`types` gathers those seen so far."""
    length = len(sentence.tokens)

    def line_of(token: int) -> int:
        return sentence.lines[token if 0 <= token < len(sentence.lines) else 0] if sentence.lines else 1

    if length > MAX_SENTENCE_TOKENS:
        raise too_long(source, line_of(0))
    by_token = source.options.task == "tokens"
    open_ends: list[int] = []
    for entity in sorted(sentence.entities, key=lambda entity: (entity.token_start, -entity.token_end)):
        name, start, end = entity.type, entity.token_start, entity.token_end
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        types.add(name)
        if not 0 <= start < end <= length:
            problem = f"is not a span of the sentence's {length} tokens. They count from 0, and ends are exclusive"
        elif open_ends and end > open_ends[-1]:
            problem = "overlaps another without lying inside it. Shorten or remove one"
        elif len(open_ends) >= MAX_NESTING:
            problem = f"is nested deeper than the limit of {MAX_NESTING}"
        elif not name.strip() or (name == OUTSIDE and not by_token):
            problem = "has no type. Give it one, or remove it"
        elif len(types) > MAX_TYPES:
            raise too_many_types(source, line_of(start), name)
        else:
            open_ends.append(end)
            continue
        raise source.error(line_of(start), f"the entity {shown(name)} from token {start} to {end} {problem}.")
    if (
        by_token
        and source.options.needs_labels
        and not sentence.abstains
        and not len(sentence.entities) == len({e.token_start for e in sentence.entities}) == length
    ):
        raise source.error(
            line_of(0), "the tokens task needs one label for every token, and this sentence has entities."
        )
