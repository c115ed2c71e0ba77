"""The one way out for sentences."""

from collections.abc import Iterable, Iterator

import attrs

from voteens.corpus import Sentence
from voteens.interfaces.format import Format
from voteens.labels import Scheme, Task
from voteens.registry import Registry


def write_sentences(
    sentences: Iterable[Sentence], format: str, registry: Registry, *, task: Task = "entities", scheme: Scheme = "bio"
) -> Iterator[str]:
    """The text of a file, a piece as each sentence comes. A format that cannot nest gets the outermost entities."""
    writer: Format = registry.find("format", format).value()
    if not writer.keeps_nesting:
        sentences = (_outermost(sentence) for sentence in sentences if sentence.tokens)
    return writer.write(sentences, "plain" if task == "tokens" else scheme)


def _outermost(sentence: Sentence) -> Sentence:
    kept, reach = [], 0
    for entity in sorted(sentence.entities, key=lambda entity: (entity.token_start, -entity.token_end)):
        if entity.token_start >= reach:
            kept.append(entity)
            reach = entity.token_end
    return attrs.evolve(sentence, entities=tuple(kept))
