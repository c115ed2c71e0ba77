"""Parquet, as JSON records for whichever format knows their keys."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens import Document, Source
from voteens_parquet.files import batches, opened, require_pyarrow


@attrs.frozen
class Parquet:
    """A table of texts, or a Hugging Face data set with the names of its labels. A message's line is a row's number."""

    is_binary: ClassVar[bool] = True
    extensions: ClassVar[tuple[str, ...]] = ("parquet",)

    def recognise(self, source: Source) -> float:
        return 1 if source.head.startswith(b"PAR1") and b"\0" in source.head else 0

    def unpack(self, source: Source) -> Source:
        require_pyarrow(source)
        if next(_rows(source), None) is None:
            raise source.error(1, "there is no row in it.")
        return source.with_records(lambda: _rows(source))

    def with_column(
        self, source: Source, column: str, cells: Callable[[Iterable[Document]], Iterator[Any]]
    ) -> Iterator[bytes]:
        require_pyarrow(source)
        from voteens_parquet.rewriting import with_column

        return with_column(source, column, cells)


def _rows(source: Source) -> Iterator[tuple[int, Any]]:
    with opened(source) as file:
        try:
            features = json.loads((file.schema_arrow.metadata or {}).get(b"huggingface", "{}"))
            features = {} if source.options.label_names else features.get("info", {}).get("features", {})
            for first, batch in batches(source, file):
                rows = [_named(row, features) for row in batch.to_pylist()] if features else batch.to_pylist()
                # By way of JSON, so that dates, decimals and bytes become strings.
                yield from enumerate(json.loads(json.dumps(rows, default=str)), first)
        except (ValueError, AttributeError, OverflowError) as error:
            raise source.error(1, f"this Parquet file has a value that cannot be read: {error}") from None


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
