"""Parquet, as JSON records for whichever format knows their keys."""

import json
from collections.abc import Iterator
from typing import Any, ClassVar

import attrs

from voteens import Source

MAX_UNPACKED_BYTES = 2**31


@attrs.frozen
class Parquet:
    """A Hugging Face data set in Parquet, with the names of its labels. A message's line is the number of the row."""

    is_binary: ClassVar[bool] = True

    def recognise(self, source: Source) -> float:
        return 1 if source.head.startswith(b"PAR1") and b"\0" in source.head else 0

    def unpack(self, source: Source) -> Source:
        try:
            import pyarrow.parquet
        except ImportError:
            raise source.error(1, "Parquet needs pyarrow. From the source folder: pip install '.[parquet]'") from None

        def rows() -> Iterator[tuple[int, Any]]:
            try:
                yield from enumerate(
                    _rows(source, pyarrow.parquet.ParquetFile(pyarrow.BufferReader(source.content))), 1
                )
            except (pyarrow.ArrowException, OSError, ValueError, AttributeError) as error:
                raise source.error(1, f"this is not a whole Parquet file: {error}") from None

        if next(rows(), None) is None:
            raise source.error(1, "there is no row in it.")
        return source.with_records(rows)


def _rows(source: Source, file: Any) -> Iterator[Any]:
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    if sum(group.total_byte_size for group in groups) > MAX_UNPACKED_BYTES:
        raise source.error(1, f"this unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes. Split it.")
    features = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
    features = {} if source.options.label_names else features.get("info", {}).get("features", {})
    for batch in file.iter_batches(batch_size=1024):
        # By way of JSON, so that dates, decimals and bytes become strings.
        yield from json.loads(json.dumps([_named(row, features) for row in batch.to_pylist()], default=str))


def _named(value: Any, feature: Any) -> Any:
    """With each number of a `ClassLabel` as its name, however deep it lies."""
    match value, feature:
        case int(), {"_type": "ClassLabel", "names": list(names)} if 0 <= value < len(names):
            return names[value]
        case list(), {"feature": inner} | [inner]:
            return value if isinstance(inner, dict) and "dtype" in inner else [_named(each, inner) for each in value]
        case list(), {"_type": "ClassLabel"}:
            return [_named(each, feature) for each in value]
        case dict(), {"feature": inner, "_type": str()}:
            return _named(value, inner)
        case dict(), dict():
            return {key: _named(each, feature.get(key)) for key, each in value.items()}
    return value
