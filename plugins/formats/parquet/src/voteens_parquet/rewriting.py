"""A Parquet table again, with one column added or replaced. The others go through as Arrow arrays, types and all."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee
from typing import Any

import pyarrow as arrow
import pyarrow.parquet

from voteens import Document, Source
from voteens_parquet.files import batches, opened

ROW_GROUP_BYTES = 2**23
_MOST_LISTED = 20
_ENTITY = {"type": "string", "start": "int64", "end": "int64", "text": "string", "confidence": "float64"}
_ENTITIES = arrow.list_(arrow.struct([(name, arrow.type_for_alias(kind)) for name, kind in _ENTITY.items()]))
# The file's name for a codec, where the writer has another.
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}


def with_column(source: Source, column: str, cells: Callable[[Iterable[Document]], Iterator[Any]]) -> Iterator[bytes]:
    with opened(source) as parquet:
        given, text_column = parquet.schema_arrow, source.options.text_column or "text"
        _check_names(source, given.names, text_column, column)
        read, ahead = tee(batches(source, parquet))
        others = [at for at, each in enumerate(given) if column == text_column != each.name and _has_words(each.type)]
        rows = (each for batch in ahead for each in _documents(source, text_column, others, *batch))
        made, first_made = tee(cells(rows))
        first = next((cell for cell in first_made if cell is not None), "" if column == text_column else [])
        del first_made  # It would hold on to every later cell.
        schema = _schema(given, column, isinstance(first, str))

        def changed(batch: Any) -> Any:
            own = arrow.array(islice(made, batch.num_rows), schema.field(column).type)
            arrays = [own if name == column else batch.column(at) for at, name in enumerate(schema.names)]
            return arrow.RecordBatch.from_arrays(arrays, schema=schema)

        codec = parquet.metadata.row_group(0).column(0).compression if parquet.num_row_groups else "SNAPPY"
        yield from _written((changed(batch) for _, batch in read), schema, _CODECS.get(codec, codec))
        next(made, None)  # A fault that was met in reading ahead is raised here.


def _check_names(source: Source, names: list[str], text_column: str, column: str) -> None:
    for option, name in (("--text-column", text_column), ("--id-column", source.options.id_column)):
        if name is not None and names.count(name) != 1:
            listed = ", ".join(repr(each[:40]) for each in names[:_MOST_LISTED])
            raise source.error(1, f"{option} {name!r} must name one column. The columns are {listed}.")
    if names.count(column) > 1:
        raise source.error(1, f"several columns are named {column!r}. Write a column of another name.")
    if column in names and column != text_column:
        source.repair(1, f"there is a column '{column}' already", "it is replaced")


def _has_words(kind: Any) -> bool:
    return "string" in str(kind)


def _documents(source: Source, text_column: str, others: list[int], first: int, batch: Any) -> Iterator[Document]:
    """The columns at `others` are their fields."""
    texts, id_column = batch.column(text_column).to_pylist(), source.options.id_column
    ids = batch.column(id_column).to_pylist() if id_column else [None] * len(texts)
    rest = batch.select(others).to_pylist() if others else [{}] * len(texts)
    for line, (text, own, fields) in enumerate(zip(texts, ids, rest, strict=True), first):
        own_id = own if isinstance(own, int | None) else str(own)
        yield Document("" if text is None else text, id=own_id, abstains=True, line=line, fields=fields)


def _schema(given: Any, column: str, is_text: bool) -> Any:
    field = arrow.field(column, arrow.string() if is_text else _ENTITIES)
    if column not in given.names:
        return given.append(field)
    at, old = given.get_field_index(column), given.field(column)
    if is_text and old.type in (arrow.string(), arrow.large_string()):
        return given.set(at, old.with_nullable(True))
    return given.set(at, field).with_metadata(_without(column, given.metadata or {}))


def _without(column: str, metadata: dict[bytes, bytes]) -> dict[bytes, bytes]:
    """pandas and Hugging Face note each column's type, and would read the new column as the old."""
    kept = dict(metadata)
    with suppress(LookupError, TypeError, ValueError):
        notes = json.loads(kept[b"pandas"])
        notes["columns"] = [each for each in notes["columns"] if each["name"] != column]
        kept[b"pandas"] = json.dumps(notes).encode()
    with suppress(LookupError, TypeError, ValueError):
        notes = json.loads(kept[b"huggingface"])
        del notes["info"]["features"][column]
        kept[b"huggingface"] = json.dumps(notes).encode()
    return kept


def _written(rows: Iterable[Any], schema: Any, codec: str) -> Iterator[bytes]:
    sink, group, size = _Sink(), [], 0
    with pyarrow.parquet.ParquetWriter(sink, schema, compression=codec) as writer:
        for batch in chain(rows, [None]):
            if batch is not None:
                group.append(batch)
                size += batch.nbytes
            if group and (batch is None or size >= ROW_GROUP_BYTES):
                writer.write_table(arrow.Table.from_batches(group, schema))
                group, size = [], 0
                yield sink.taken()
    yield sink.taken()


class _Sink(io.RawIOBase):
    """A file whose bytes are taken away as they are written."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, piece: Any) -> int:
        self._pieces.append(bytes(piece))
        return len(self._pieces[-1])

    def taken(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)
