"""Changes of labels made where the labels stand in a file, so that every other byte stays as it was."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress

from voteens_loop.corpus_file import CorpusFile
from voteens_loop.patching.columns import in_columns, in_layers
from voteens_loop.patching.records import in_records, in_records_counted_otherwise
from voteens_loop.patching.ssf import in_ssf
from voteens_loop.patching.standoff import in_standoff

_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_PATCHES: tuple[Callable[[str, CorpusFile], str], ...] = (
    in_standoff,
    in_records,
    in_records_counted_otherwise,
    in_ssf,
    in_columns,
    in_layers,
)
"""Each raises LookupError, TypeError or ValueError for a file that is not of its shape."""


def patched_versions(content: bytes, file: CorpusFile) -> Iterator[bytes]:
    """The file with its changes, in each way that might be its format's. The caller reads them back to tell."""
    encoding = _BYTE_ORDERS.get(content[:2], file.options.encoding)
    for patch in _PATCHES:
        with suppress(LookupError, TypeError, ValueError):
            yield patch(content.decode(encoding), file).encode(encoding)
