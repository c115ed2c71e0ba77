"""Reading text that is to be tagged."""

from collections.abc import Iterable, Iterator

import attrs

from voteens.base.files import InputFile
from voteens.corpus.corpus import Sentence
from voteens.formats.reading import format_of, read_corpus
from voteens.interfaces.format import ReadOptions, Source
from voteens.plugins.registry import Registry


def stream_sentences(lines: Iterable[str], name: str, options: ReadOptions, registry: Registry) -> Iterator[Sentence]:
    """Text to be tagged, in the format that the options name: as it comes, if that format can stream."""
    source = Source(name, "", options)
    reader = format_of(source, registry)
    if hasattr(reader, "stream"):
        streamed: Iterable[Sentence] = reader.stream(lines, source)
        return iter(streamed)
    return read_corpus(
        [InputFile(name, "".join(lines).encode())], attrs.evolve(options, encoding="utf-8"), registry
    ).sentences()
