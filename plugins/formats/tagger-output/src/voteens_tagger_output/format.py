"""What taggers write as JSON, with its text or without."""

from collections.abc import Iterable, Iterator
from statistics import fmean

import attrs

from voteens import Document, Mention, Source
from voteens_tagger_output.entities import is_piece, mention_of
from voteens_tagger_output.records import Record, parts_of, read_record
from voteens_tagger_output.texts import is_at_offsets, with_texts
from voteens_tagger_output.unknown_keys import placed_by


@attrs.frozen
class Offsets:
    """Any JSON whose entities have a type, and offsets or a string to find, as GLiNER and language models give."""

    def recognise(self, source: Source) -> float:
        parts = [parts_of(record) for record in source.sample]
        if any(items and mention_of(items[0]) for _, _, items in parts):
            return 0.86
        return 0.82 if parts and all(items == [] for _, _, items in parts) else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        records: Iterable[Record] = (read_record(source, line, record) for line, record in source.records())
        if source.options.needs_labels:
            records = listed = list(records)
            if any(record.text is None for record in listed):
                if len(listed) > 1 and listed[0].text is not None and not source.options.texts:
                    raise source.error(next(each.line for each in listed if each.text is None), 'this has no "text".')
                records = with_texts(source, listed)
        return (_document(source, record) for record in records)


@attrs.frozen
class Pipeline(Offsets):
    """The output of a Hugging Face `ner` pipeline. Pieces of words are made whole."""

    def recognise(self, source: Source) -> float:
        return 0.91 if any(items and is_piece(items[0]) for _, _, items in map(parts_of, source.sample)) else 0


def _document(source: Source, record: Record) -> Document:
    given, abstains = record.mentions or (), record.mentions is None
    document = Document(record.text, given, record.id, abstains=abstains, line=record.line, fields=record.fields)
    if not isinstance(record.text, str):
        return document
    if record.is_in_pieces:
        return _whole(source, record, document)
    mentions = []
    for at, each in enumerate(given):
        if at in record.unread:
            mentions += placed_by(source, record.line, record.text, each, record.unread[at])
        else:
            mentions.append(_type_apart_from_words(record.text, each) if record.has_pairs else each)
    placed = [each for each in mentions if each.start is not None]
    if bare := [each for each in mentions if each.start is None]:
        taken = {(each.start, each.end) for each in placed if type(each.start) is type(each.end) is int}
        placed += (each for each in _found(source, record, bare) if (each.start, each.end) not in taken)
    return attrs.evolve(document, entities=tuple(placed))


def _type_apart_from_words(text: str, mention: Mention) -> Mention:
    """Of the two strings in a row, the words are the one that stands at its offsets."""
    is_turned = mention.text and mention.text != text[mention.start : mention.end] == mention.type
    return attrs.evolve(mention, type=mention.text, text=mention.type) if is_turned else mention


def _found(source: Source, record: Record, bare: list[Mention]) -> list[Mention]:
    document = Document(record.text)
    found, missing = document.with_strings((each.type, each.text) for each in bare)
    if record.has_pairs and not found.entities:  # The pairs may be the other way round, as in {"Mira": "PER"}.
        turned = [attrs.evolve(each, type=each.text, text=each.type) for each in bare]
        if not (other := document.with_strings((each.type, each.text) for each in turned))[1]:
            bare, (found, missing) = turned, other
    for string in missing:
        source.repair(record.line, "an entity's string is not in the text as whole words", "it is left out", string)
    first_types = {each.text: each.type for each in reversed(bare)}
    for string in dict.fromkeys(each.text for each in bare if each.type != first_types[each.text]):
        remedy = "it has them in order if it is given once for each of its places, and otherwise the first"
        source.repair(record.line, "a string is given with several types", remedy, string)
    scores = {(each.type, each.text): each.confidence for each in bare}
    return [attrs.evolve(each, confidence=scores.get((each.type, each.text))) for each in found.entities]


def _whole(source: Source, record: Record, document: Document) -> Document:
    runs: list[list[Mention]] = []
    for at, piece in enumerate(document.entities):
        if not 0 <= piece.start <= piece.end <= len(document.text):
            problem = f"is outside the text's {len(document.text)} characters. Is it the text that was tagged?"
            raise source.error(record.line, f"the entity from {piece.start} to {piece.end} {problem}")
        if not is_at_offsets(document.text, piece):
            causes = "the text may have other line ends, or not be the one that was tagged"
            source.repair(record.line, f"a word is not at its offsets ({causes})", "the offsets are kept", piece.text)
        before = runs[-1][-1] if runs and at in record.continuing else None
        if before and before.type == piece.type and not any(map(str.isalnum, document.text[before.end : piece.start])):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    joined = []
    for run in (run for run in runs if run[0].type != "O"):
        scores = [each.confidence for each in run if each.confidence is not None]
        joined.append(Mention(run[0].type, run[0].start, run[-1].end, "", fmean(scores) if scores else None))
    return attrs.evolve(document, entities=tuple(joined)).with_whole_words()
