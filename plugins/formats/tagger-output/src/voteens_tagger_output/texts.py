"""Finding the text of records that have none, without ever shifting them against it."""

import unicodedata
from collections.abc import Sequence

import attrs

from voteens import Document, Mention, MissingTextError, Source
from voteens_tagger_output.records import Record


def with_texts(source: Source, records: Sequence[Record]) -> list[Record]:
    texts = source.options.texts
    if not texts:
        line = next(record.line for record in records if record.text is None)
        raise MissingTextError(f"{source.name}:{line}: this output has no text. Name the tagged text with --text.")
    by_id = {str(document.id): document for document in texts if document.id is not None}
    if len(by_id) == len(texts) and all(str(record.id) in by_id for record in records):
        return _checked(source, [_given(record, by_id[str(record.id)]) for record in records])
    filled = [document for document in texts if document.text.strip()]
    if len(records) in (len(texts), len(filled)):
        used = texts if len(records) == len(texts) else filled
        return _checked(source, [_given(record, document) for record, document in zip(records, used, strict=True)])
    if len(records) == 1 and any(not _ends_in(texts[0].text, each) for each in records[0].mentions or ()):
        whole = _given(records[0], Document("\n".join(document.text for document in texts)))
        if _fit(whole):  # The file was tagged as one text.
            return [whole]
    paired = [_given(record, document) for record, document in zip(records, texts, strict=False)]
    last = next((record for record in reversed(paired) if record.mentions), None)
    # An output that was cut short is believed only if its words show that nothing is missing before its end.
    if len(records) > len(texts) or last is None or not all(_fit(record) for record in paired if record.mentions):
        line = next((record.line for record in paired if record.mentions and not _fit(record)), records[-1].line)
        counts = f"this output has {len(records)} records and no text, and {texts[0].file} has {len(texts)} texts"
        raise source.error(line, f"{counts}. Give each text a record ([] if it has no entity), or each record an id.")
    source.repair(
        records[-1].line, "an output with no text ends early", "the texts after its last entity are unlabelled"
    )
    known = [record for record in paired if record.line <= last.line]
    return known + [
        Record(records[-1].line, each.text, each.id, None, fields=each.fields) for each in texts[len(known) :]
    ]


def _given(record: Record, document: Document) -> Record:
    text = document.text if record.text is None else record.text
    known_id = document.id if record.id is None else record.id
    return attrs.evolve(record, text=text, id=known_id, fields={**document.fields, **record.fields})


def _checked(source: Source, records: list[Record]) -> list[Record]:
    labelled = [record for record in records if record.mentions]
    wrong = [record for record in labelled if not any(is_at_offsets(record.text, m) for m in record.mentions or ())]
    if len(wrong) > len(labelled) / 2:
        problem = f"the entities of {len(wrong)} of {len(labelled)} records are not in {source.options.texts[0].file}"
        raise source.error(wrong[0].line, f"{problem}. Name the very text that was tagged, in its order, with --text.")
    return records


def _ends_in(text: str, mention: Mention) -> bool:
    return not isinstance(mention.end, int) or mention.end <= len(text)


def _fit(record: Record) -> bool:
    return all(each.text and is_at_offsets(record.text, each) for each in record.mentions or ())


def is_at_offsets(text: str, mention: Mention) -> bool:
    """By letters and digits alone, since a tokenizer may drop case and accents, and adds marks of its own."""
    if not mention.text or "[UNK]" in mention.text or "<unk>" in mention.text or not isinstance(text, str):
        return True
    if not type(mention.start) is type(mention.end) is int:
        return _letters(mention.text) in _letters(text)
    return _letters(mention.text.removeprefix("Ġ")) == _letters(text[mention.start : mention.end])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))
