"""From documents to the same with their entities hidden."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import tee
from typing import TypeVar, Unpack, get_args

import attrs

from voteens import Document, Mention, Model, Target, VoteensError
from voteens_redact.copies import repeats
from voteens_redact.discretion import discreet_errors
from voteens_redact.finding import Policy, answered, found_in
from voteens_redact.hiding import Hidden, Style, replaced, replaced_tokens, to_hide

Key = TypeVar("Key")


def redact(
    model: Model,
    texts: Iterable[str | Document],
    *,
    style: Style = "type",
    types: Iterable[str] = (),
    **target: Unpack[Target],
) -> Iterator[Document]:
    """Each text with its entities hidden. `to_dict()` gives the record that the command writes for a document.

    A result's entities are its placeholders. It keeps the id, and those fields that repeat nothing which was hidden.
    A bad option is refused at once. `NoAnswerError` is raised on reaching a text that a member did not answer.
    """
    if style not in get_args(Style):
        raise VoteensError(f"the style cannot be '{style}'. Choose from: {', '.join(get_args(Style))}.")
    if isinstance(texts, str):
        raise VoteensError("give a list of texts, not one string.")
    redactor = Redactor(partial(found_in, model, policy=Policy.of(model, types, **target)), style)

    def redacted() -> Iterator[Document]:
        with discreet_errors():
            yield from redactor.records(_as_document(number, each) for number, each in enumerate(texts))

    return redacted()


@attrs.frozen
class Redactor:
    _find: Callable[[Iterable[Document]], Iterator[Document]]
    """Does what `found_in` does, here or on workers."""
    style: Style
    dropped: set[str] = attrs.field(factory=set)
    """The fields and the columns of tokens that were left out."""

    def hidden_in(
        self, wholes: Iterable[tuple[Key, str, Sequence[Document]]]
    ) -> Iterator[tuple[Key, str, list[Hidden]]]:
        """What to hide in each text. The model reads it in the parts that are given, which stand in it in order."""
        wholes, ahead = tee(wholes)
        found = self._find(part for _, _, parts in ahead for part in parts)
        for key, text, parts in wholes:
            entities: list[Mention] = []
            for part, base in zip(parts, _starts(text, parts), strict=True):
                for each in answered(next(found), f"{part.file}:{part.line}" if part.file else f"text {part.line}"):
                    entities.append(Mention(each.type, base + each.start, base + each.end, "", each.confidence))
            yield key, text, to_hide(text, entities) if entities else []
        next(found, None)  # It finishes its account of the last batch.

    def records(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Sentences of tokens come out as such, and all those of one document share their names."""
        wholes = ((parts, "\n".join(each.text for each in parts), parts) for parts in _whole_documents(documents))
        for parts, text, hidden in self.hidden_in(wholes):
            names = {name for each in hidden for name in (text[each.start : each.end], each.name)}
            if parts[0].tokenized:
                made = list(replaced_tokens(parts, hidden, self.style))
            else:
                made = [replaced(parts[0], hidden, self.style)]
            for given, each in zip(parts, made, strict=True):
                self.dropped.update(given.tokenized.columns if given.tokenized else ())
                yield self._with_fields(each, given, names) if given.fields else each

    def _with_fields(self, redacted: Document, given: Document, names: set[str]) -> Document:
        fields = {key: value for key, value in given.fields.items() if not repeats(value, given, names)}
        self.dropped.update(given.fields.keys() - fields.keys())
        sentence = redacted.tokenized and attrs.evolve(redacted.tokenized, fields=fields)
        return attrs.evolve(redacted, fields=fields, tokenized=sentence)


def _starts(text: str, parts: Sequence[Document]) -> list[int]:
    starts, between, reach = [], [], 0
    for part in parts:
        starts.append(text.index(part.text, reach))
        between.append(text[reach : starts[-1]])
        reach = starts[-1] + len(part.text)
    if "".join([*between, text[reach:]]).strip("\ufeff\r\n"):
        raise VoteensError("some of a file was not read as text, and would be copied unread. Say --from text.")
    return starts


def _whole_documents(documents: Iterable[Document]) -> Iterator[list[Document]]:
    held: list[Document] = []
    for each in documents:
        if held and not (each.tokenized and not each.tokenized.starts_document and each.id == held[0].id):
            yield held
            held = []
        if each.tokenized:
            held.append(each)
        else:
            yield [each]
    if held:
        yield held


def _as_document(number: int, text: str | Document) -> Document:
    if not isinstance(text, str | Document):
        raise VoteensError(f"text {number} (from 0) is a {type(text).__name__}, not a string.")
    return Document(text, line=number) if isinstance(text, str) else text
