"""Opening a Parquet file so that it is read a few rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import Any

from voteens import Source

MAX_UNPACKED_BYTES = 2**31
_BATCH_BYTES = 2**20
_MOST_BATCH_ROWS = 1024


def require_pyarrow(source: Source) -> None:
    try:
        import pyarrow.parquet  # noqa: F401
    except ImportError:
        raise source.error(1, "Parquet needs pyarrow. From the source folder: pip install '.[parquet]'") from None


@contextmanager
def opened(source: Source) -> Iterator[Any]:
    """The index of a Parquet file is at its end, so a pipe or a `.gz` is held in memory."""
    import pyarrow.parquet

    with source.opened() as file:
        is_on_disk = isinstance(file, BufferedReader) and file.seekable()
        with _blaming(source, 1):
            readable = file if is_on_disk else pyarrow.BufferReader(source.content)
            parquet = pyarrow.parquet.ParquetFile(readable, buffer_size=_BATCH_BYTES, pre_buffer=False)
        sizes = [parquet.metadata.row_group(at).total_byte_size for at in range(parquet.num_row_groups)]
        # A labelled corpus is held whole.
        what, size = ("this", sum(sizes)) if source.options.needs_labels else ("a row group", max(sizes, default=0))
        if size > MAX_UNPACKED_BYTES:
            raise source.error(1, f"{what} unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes. Split it.")
        yield parquet


def batches(source: Source, parquet: Any) -> Iterator[tuple[int, Any]]:
    """Each batch of rows, with the number of its first."""
    first = 1
    for at in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(at)
        rows = min(_BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1) + 1, _MOST_BATCH_ROWS)
        with _blaming(source, first):
            for batch in parquet.iter_batches(rows, row_groups=[at], use_threads=False):
                batch.validate(full=True)
                yield first, batch
                first += batch.num_rows


@contextmanager
def _blaming(source: Source, row: int) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise source.error(row, f"this is not a whole Parquet file: {error}") from None
