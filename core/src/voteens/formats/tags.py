"""From the labels in a file, in any scheme and in one layer or several, to entities."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import attrs

from voteens.base.repairs import shown
from voteens.corpus.labels import Scheme
from voteens.corpus.sentences import Entity, Sentence
from voteens.corpus.spans import OUTSIDE
from voteens.formats.label_parsing import MARKER, NO_TYPE, Tag, parse_labels, spelt_out, trimmed_type
from voteens.formats.markers import without_markers
from voteens.interfaces.source import Source

Labelled: TypeAlias = tuple[Sentence, Sequence[Sequence[str]]]
"""A sentence, and its labels in each layer from the outermost in."""

_NEVER_BEGUN = ("a label continues an entity that was not begun", "it is read as the start of one")
_NEVER_ENDED = ("an entity lacks the label that ends it", "it is read as ending with its last token")


def with_entities(source: Source, labelled: Sequence[Labelled]) -> Iterator[Sentence]:
    """The sentences of a whole file, each given the entities that its labels stand for. One with no layer is kept."""
    if source.options.task == "tokens" or source.options.scheme == "plain":
        return (_with_token_labels(source, each, layers[0]) if layers else each for each, layers in labelled)
    rows = [(sentence, labels) for sentence, layers in labelled for labels in layers]

    def line_of(label: str) -> int:
        return next(sentence.lines[labels.index(label)] for sentence, labels in rows if label in labels)

    tags = parse_labels(source, Counter(chain.from_iterable(labels for _, labels in rows)), line_of)
    scheme = source.options.scheme or _scheme_of(tags, (labels for _, labels in rows))
    markers = {label for label, tag in tags.items() if MARKER in tag.faults}

    def decoded(sentence: Sentence, layers: Sequence[Sequence[str]]) -> Sentence:
        if markers and not markers.isdisjoint(layers[0]):
            sentence, layers = without_markers(source, sentence, layers, markers.__contains__)
        found = (_entities(source, sentence.lines, labels, tags, scheme) for labels in layers)
        return attrs.evolve(sentence, entities=tuple(chain.from_iterable(found)))

    return (decoded(sentence, layers) if layers else sentence for sentence, layers in labelled)


def abstaining(source: Source, sentence: Sentence, is_begun: bool) -> Labelled:
    """A sentence of a tagger's output that lacks its labels, or if `is_begun` the last of them."""
    fault = "a sentence's labels are cut short" if is_begun else "a sentence has no labels"
    source.repair(next(iter(sentence.lines), 1), fault, "the tagger is taken to abstain on it")
    return attrs.evolve(sentence, abstains=True), ()


def _with_token_labels(source: Source, sentence: Sentence, labels: Sequence[str]) -> Sentence:
    """The sentence with each token as an entity of its own."""
    entities = []
    for index, (label, line) in enumerate(zip(labels, sentence.lines, strict=True)):
        try:
            name = trimmed_type(source, line, spelt_out(label, source.options.label_names))
        except ValueError as error:
            raise source.error(line, f"the label {shown(label)} {error}") from None
        if not name:
            raise source.error(line, f"the token {shown(sentence.tokens[index])} has no label. Give it one.")
        entities.append(Entity(name, index, index + 1))
    return attrs.evolve(sentence, entities=tuple(entities))


def _scheme_of(tags: dict[str, Tag], sentences: Iterable[Sequence[str]]) -> Scheme:
    """Labels are decoded alike in every scheme. The scheme only says which sequences deserve a warning."""
    roles = {tag.role for tag in tags.values()}
    if roles & {"E", "S"} and roles & {"B", "S"}:
        return "bioes"
    for labels in sentences:
        previous = ""
        for role, name, _ in map(tags.__getitem__, labels):
            if role == "B" and name != previous:
                return "bio"
            previous = name
    return "iob1"


def _entities(
    source: Source, lines: Sequence[int], labels: Sequence[str], tags: dict[str, Tag], scheme: Scheme
) -> tuple[Entity, ...]:
    marks_ends = scheme in ("bioes", "bilou")
    entities = []
    start, current = 0, ""
    for index, label in enumerate((*labels, OUTSIDE)):
        if label == OUTSIDE and not current:
            continue
        role, name, faults = tags.get(label) or Tag(OUTSIDE)
        for fault in faults:
            source.repair(lines[index], *fault, label)
        if current and role != "B" and NO_TYPE in faults:
            name = current
        if current and (name != current or role in ("B", "S")):
            entities.append(Entity(current, start, index))
            current = ""
            if marks_ends:
                source.repair(lines[index - 1], *_NEVER_ENDED, labels[index - 1])
        if name and not current:
            start, current = index, name
            if role in ("I", "E") and (marks_ends or scheme == "bio"):
                source.repair(lines[index], *_NEVER_BEGUN, label)
        if role in ("E", "S"):
            entities.append(Entity(current, start, index + 1))
            current = ""
    return tuple(entities)
