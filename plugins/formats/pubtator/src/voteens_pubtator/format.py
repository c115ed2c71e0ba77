"""PubTator: `ID|t|title`, `ID|a|abstract`, and then a line for each mention."""

import re
from collections.abc import Iterator

import attrs

from voteens import Document, Mention, Source

_PASSAGE = re.compile(r"([^\s|]+)\|([ta])\|(.*)")
_MENTION = re.compile(r"(\S+)\t(\d{1,18})\t(\d{1,18})\t([^\t]*)\t([^\t]*)(?:\t.*)?")
_RELATION = re.compile(r"\S+\t[^\W\d][^\t]*\t[^\t]+\t.*")


@attrs.frozen
class PubTator:
    """PubTator's text format. A document is its title, a space, and its abstract."""

    def recognise(self, source: Source) -> float:
        first = _PASSAGE.match(source.opening.lstrip())
        return 0.85 if first and first[2] == "t" and (first[1].isdigit() or f"\n{first[1]}|a|" in source.opening) else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        document, title_length = None, 0
        mentions: list[Mention] = []
        for number, line in enumerate((each.removesuffix("\n") for each in source.lines()), 1):
            found = _PASSAGE.fullmatch(line) or _MENTION.fullmatch(line)
            if found is None:
                if line.strip() and not _RELATION.fullmatch(line):
                    shapes = "ID|t|title, ID|a|abstract, or ID, start, end, text and type with tabs between"
                    raise source.error(number, f"this is not a line of PubTator, which has {shapes}.")
            elif found[2] == "t":
                yield from [attrs.evolve(document, entities=tuple(mentions))] if document else ()
                document, title_length, mentions = Document(found[3], id=found[1], line=number), len(found[3]), []
            elif document is None or found[1] != document.id:
                raise source.error(number, f"this line does not follow its document's title, {found[1][:60]}|t|.")
            elif found[2] == "a":
                if len(document.text) > title_length:
                    raise source.error(number, "this document already has an abstract.")
                document = attrs.evolve(document, text=f"{document.text} {found[3]}" if found[3] else document.text)
            elif int(found[3]) > len(document.text) and found[4] not in document.text:
                raise source.error(number, f"this mention ends outside the text's {len(document.text)} characters.")
            else:
                mentions.append(Mention(found[5], int(found[2]), int(found[3]), found[4], line=number))
        yield from [attrs.evolve(document, entities=tuple(mentions))] if document else ()
