"""Reading text that is to be tagged: raw text, lines of tokens, or any format, with no need of labels."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Self

import attrs

from voteens.base.errors import Notice, VoteensError, nearest_hint
from voteens.base.files import InputFile
from voteens.base.repairs import Repairs
from voteens.corpus.sentences import Sentence
from voteens.formats.reading import read_corpus
from voteens.interfaces.source import ReadOptions, Source
from voteens.plugins.bundled import BUNDLED
from voteens.plugins.registry import Registry

LINE_KINDS = ("text", "tokens")
"""The inputs that are no format: raw text, and a sentence to a line with spaces between its tokens."""

_COLUMNS = "conll"
# What column files have for any file at all. A format must be surer than that to beat raw text.
_NO_SIGN = 0.1
_OPENING_CHARACTERS = 50_000


@attrs.frozen
class Untagged:
    """An input whose kind is settled. It can be read once: as `lines` if it is of `LINE_KINDS`, or as `sentences()`."""

    name: str
    kind: str
    lines: Iterable[str]
    options: ReadOptions
    registry: Registry
    is_guessed: bool = False
    _repairs: Repairs = attrs.field(factory=Repairs)
    _notices: list[Notice] = attrs.field(factory=list)

    @classmethod
    def open(
        cls,
        name: str,
        lines: Iterable[str],
        given: str | None,
        options: ReadOptions,
        registry: Registry,
        *,
        is_typed: bool = False,
    ) -> Self:
        """`given` is what `--from` says. Lines that someone is typing are not waited for."""
        options, given = attrs.evolve(options, needs_labels=False), given and given.lower()
        kinds = [*LINE_KINDS, *dict.fromkeys([*registry.of_kind("format"), *BUNDLED["format"]])]
        if given and given not in kinds:
            raise VoteensError(f"--from cannot be '{given}'. {nearest_hint(given, kinds)}")
        usual = given or (_COLUMNS if options.columns else "text")
        if is_typed or given not in (None, "tokens", _COLUMNS):
            return cls(name, usual, lines, options, registry)
        rest = iter(lines)
        opening = list(_opening(rest))
        found = _recognised(Source(name, "".join(opening), options), registry)
        kind = found if found and given != "tokens" else usual
        notices = []
        if given and found and found != given:
            remedy = f"it is read as such, not as {given}" if kind == found else f"say --from {found} to read it so"
            notices.append(Notice(f"this looks like a {found} file; {remedy}.", name))
        return cls(name, kind, chain(opening, rest), options, registry, kind != given, notices=notices)

    def sentences(self) -> Iterator[Sentence]:
        """Without entities. They come as they end if the format can stream, and otherwise once all is read."""
        try:
            for sentence in self._read():
                yield attrs.evolve(sentence, entities=(), abstains=False)
        except VoteensError as error:
            hint = f" It was taken for {self.kind}; for raw text, say --from text." if self.is_guessed else ""
            raise VoteensError(f"{error}{hint}") from None

    def notices(self) -> list[Notice]:
        """What was repaired in all that has been read so far."""
        return [*self._notices, *self._repairs.notices()]

    def _read(self) -> Iterable[Sentence]:
        options = attrs.evolve(self.options, format=self.kind)
        reader = self.registry.find("format", self.kind).value()
        if hasattr(reader, "stream"):
            streamed: Iterable[Sentence] = reader.stream(self.lines, Source(self.name, "", options, self._repairs))
            return streamed
        file = InputFile(self.name, "".join(self.lines).encode())
        corpus = read_corpus(file, attrs.evolve(options, encoding="utf-8"), self.registry)
        self._notices.extend(corpus.notices)
        return corpus.sentences()


def _opening(lines: Iterator[str]) -> Iterator[str]:
    size = 0
    for line in lines:
        yield line
        if (size := size + len(line)) >= _OPENING_CHARACTERS:
            return


def _recognised(source: Source, registry: Registry) -> str | None:
    """The format that is surest of the opening, or None if that may be raw text."""
    installed = registry.of_kind("format")
    telling = {name: plugin.value() for name, plugin in installed.items() if hasattr(plugin.value, "recognise")}
    if source.extension in {*installed, *BUNDLED["format"]} - set(telling):
        return source.extension
    sureness = {name: format.recognise(source) for name, format in telling.items()}
    surest = max(sureness, key=sureness.__getitem__)
    return surest if sureness[surest] > _NO_SIGN else None
