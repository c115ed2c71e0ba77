"""`.spacy` files, read and written by spaCy itself."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, ClassVar

import attrs

from voteens import Document, Source, VoteensError, other_fields
from voteens_spacy_files.records import GROUP, OWN_KEYS, from_record, to_record

MAX_UNPACKED_BYTES = 2**31
_STEP = 2**24


@attrs.frozen
class DocBinFile:
    """spaCy's binary `DocBin`, which it trains on. A message's line is the number of the document."""

    is_binary: ClassVar[bool] = True
    cannot_hold: ClassVar[tuple[str, ...]] = ("scores",)

    def recognise(self, source: Source) -> float:
        try:
            opening = zlib.decompressobj().decompress(source.head, 64)
        except zlib.error:
            return 0
        return 1 if b"version" in opening or b"attrs" in opening else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        try:
            _check_size(source)
            spacy = _spacy(f"{source.name}: ")
            docs = spacy.tokens.DocBin(store_user_data=True).from_bytes(source.content).get_docs(spacy.vocab.Vocab())
            for number, doc in enumerate(docs, 1):
                document = from_record(source, number, _record(doc))
                if source.options.needs_labels and _is_partly_labelled(doc):
                    source.repair(number, "a document has tokens whose label is missing", "it is read as unlabelled")
                    document = attrs.evolve(document, entities=(), abstains=True)
                yield document
        except (zlib.error, ValueError, KeyError, TypeError, IndexError, AssertionError):
            raise source.error(1, "this is not a whole .spacy file. Write it again with DocBin.to_disk.") from None

    def write_documents(self, documents: Iterable[Document]) -> Iterator[bytes]:
        spacy = _spacy("")
        vocab, docs = spacy.vocab.Vocab(), spacy.tokens.DocBin(store_user_data=True)
        for document in documents:
            docs.add(_doc(spacy, vocab, to_record(document)))
        yield docs.to_bytes()


def _spacy(place: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise VoteensError(
            f"{place}a .spacy file needs spaCy. From the source folder: pip install '.[spacy]'"
        ) from None
    return spacy


def _check_size(source: Source) -> None:
    stream, rest, size = zlib.decompressobj(), source.content, 0
    while rest and not stream.eof:
        size, rest = size + len(stream.decompress(rest, _STEP)), stream.unconsumed_tail
        if size > MAX_UNPACKED_BYTES:
            raise source.error(1, f"this unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes. Split it.")


def _is_partly_labelled(doc: Any) -> bool:
    return bool(doc.has_annotation("ENT_IOB")) and any(token.ent_iob == 0 and not token.is_space for token in doc)


def _user_fields(doc: Any) -> dict[str, Any]:
    """Without the values of extensions, whose keys are tuples, and without what JSON cannot hold."""
    fields = {"cats": doc.cats} if doc.cats else {}
    for key, value in doc.user_data.items():
        with suppress(TypeError):
            fields |= {key: json.loads(json.dumps(value))} if isinstance(key, str) else {}
    return other_fields(fields, OWN_KEYS)


def _record(doc: Any) -> dict[str, Any]:
    def listed(spans: Iterable[Any]) -> list[dict[str, Any]]:
        return [{"start": span.start_char, "end": span.end_char, "label": span.label_} for span in spans]

    record = _user_fields(doc) | {
        "id": doc.user_data.get("id"),
        "text": doc.text,
        "tokens": [{"start": token.idx, "end": token.idx + len(token)} for token in doc],
        "spans": {name: listed(group) for name, group in doc.spans.items()},
    }
    if any(token.is_sent_start is not None for token in doc[1:]):
        record["sents"] = listed(doc.sents)
    return record | ({"ents": listed(doc.ents)} if doc.has_annotation("ENT_IOB") else {})


def _doc(spacy: Any, vocab: Any, record: dict[str, Any]) -> Any:
    text, places = record["text"], [(token["start"], token["end"]) for token in record["tokens"]]
    firsts, lasts = ({place[side]: at for at, place in enumerate(places)} for side in (0, 1))
    opening = {sentence["start"] for sentence in record.get("sents", ())}
    doc = spacy.tokens.Doc(
        vocab,
        words=[text[start:end] for start, end in places],
        spaces=[end < len(text) and end not in firsts for _, end in places],
        sent_starts=[start in opening for start, _ in places] if opening else None,
        user_data=other_fields(record, OWN_KEYS) | ({"id": record["id"]} if "id" in record else {}),
    )
    if isinstance(cats := record.get("cats"), dict) and all(isinstance(each, int | float) for each in cats.values()):
        doc.cats = doc.user_data.pop("cats")

    def spans(items: list[dict[str, Any]]) -> list[Any]:
        return [spacy.tokens.Span(doc, firsts[each["start"]], lasts[each["end"]] + 1, each["label"]) for each in items]

    if "ents" in record:
        doc.set_ents(spans(record["ents"]))
    if "spans" in record:
        doc.spans[GROUP] = spans(record["spans"][GROUP])
    return doc
