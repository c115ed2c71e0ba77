"""The Shakti Standard Format: a token to a line, inside brackets that may nest and may name an entity."""

import re
from collections.abc import Iterable, Iterator
from typing import ClassVar

import attrs

from voteens import Entity, Scheme, Sentence, Source, VoteensError
from voteens_indic.ssf_attributes import entity_type

MAX_BRACKET_DEPTH = 100

_OPEN, _CLOSE, _ROOT = "((", "))", "SSF"
# The part of speech that tells a token which looks like a bracket from a bracket.
_SYMBOL = "SYM"
_ADDRESS = re.compile(r"[0-9]+(\.[0-9]+)*")
_OPENS_A_PART = re.compile(r"^ *<(Sentence|Story)( [^\t\n]{0,200})?>[ \t]*$", re.IGNORECASE | re.MULTILINE)
_NUMBERED = re.compile(r"^ *[0-9]+(\.[0-9]+)*(\t| +\(\()", re.MULTILINE)
_MARKUP = re.compile(r"<(/?)(\w*)")
_UNWRITABLE_TOKEN = re.compile(r"[\t\n\r\0]|\A | \Z|\A\ufeff*\Z")
_WRITABLE_TYPE = re.compile(r"[^\s<>'\"=/\0]+")


@attrs.frozen
class Ssf:
    """The Shakti Standard Format of the NERSSEAL corpora, with nested entities."""

    keeps_nesting: ClassVar[bool] = True

    def recognise(self, source: Source) -> float:
        # Text that is to be tagged may be prose with markup of its own.
        if _OPENS_A_PART.search(source.opening) and (source.options.needs_labels or _NUMBERED.search(source.opening)):
            return 0.7
        return 0.5 if source.extension == "ssf" else 0

    def read(self, source: Source) -> Iterator[Sentence]:
        body: list[tuple[int, str]] | None = None
        opened_at, starts_document = 0, False
        for number, line in enumerate(source.text.split("\n"), 1):
            if not (stripped := line.strip(" \t\xa0\ufeff\x1a")):
                continue
            if not (stripped[0] == "<" and (markup := _MARKUP.match(stripped))):
                if body is not None:
                    body.append((number, line))
                elif stripped == _CLOSE or _ADDRESS.fullmatch(stripped.split("\t")[0]):
                    raise source.error(number, 'this line is in no sentence. Put <Sentence id=""> above it.')
                else:
                    source.repair(number, "there is text outside the sentences", "it is left out", stripped)
                continue
            closes, element = bool(markup[1]), markup[2].lower()
            if element not in ("sentence", "story", "document"):
                if body is not None:
                    source.repair(number, "there is markup inside a sentence", "it is left out", stripped)
                continue
            if body is not None:
                if (closes, element) != (True, "sentence"):
                    source.repair(opened_at, "a sentence has no </Sentence>", "it ends where the next part starts")
                sentence = _sentence(source, opened_at, body, starts_document)
                starts_document &= not sentence.tokens
                yield sentence
            opens_sentence = element == "sentence" and not closes
            body, opened_at = [] if opens_sentence else None, number
            starts_document |= element != "sentence"
        if body is not None:
            _sentence(source, opened_at, body, starts_document)  # An open bracket is the more exact fault.
            raise source.error(opened_at, "this sentence has no </Sentence>. Is the end of the file missing?")

    def write(self, sentences: Iterable[Sentence], scheme: Scheme) -> Iterator[str]:
        story = 1
        yield f'<Story id="{story}">\n'
        for number, sentence in enumerate(sentences, 1):
            if sentence.starts_document and number > 1:
                story += 1
                yield f'</Story>\n<Story id="{story}">\n'
            lines = [f'<Sentence id="{number}">', f"0\t{_OPEN}\t{_ROOT}\t", *_lines(sentence, scheme), f"\t{_CLOSE}"]
            yield "\n".join(lines) + "\n</Sentence>\n"
        yield "</Story>\n"


@attrs.define
class _Bracket:
    line: int
    type: str | None
    start: int
    is_root: bool = False
    end: int = 0


def _sentence(source: Source, opened_at: int, body: list[tuple[int, str]], starts_document: bool) -> Sentence:
    tokens: list[str] = []
    lines: list[int] = []
    brackets: list[_Bracket] = []
    stack: list[_Bracket] = []
    by_token = source.options.task == "tokens"
    is_labelled = source.options.needs_labels
    for number, line in body:
        address, word, rest = _fields(source, number, line)
        if word == _CLOSE and not address:
            if not stack:
                raise source.error(number, f"this {_CLOSE} closes no bracket. Remove it, or add the missing {_OPEN}.")
            stack.pop().end = len(tokens)
        elif word == _OPEN and not rest.startswith(_SYMBOL):
            if len(stack) >= MAX_BRACKET_DEPTH:
                raise source.error(number, f"brackets are nested deeper than the limit of {MAX_BRACKET_DEPTH}.")
            name = entity_type(source, number, rest) if is_labelled and rest and not by_token else None
            stack.append(_Bracket(number, name, len(tokens), is_root=address == "0" and not name))
            brackets.append(stack[-1])
        elif not word.strip("\ufeff"):
            source.repair(number, "a token is empty or only a byte order mark", "it is left out")
        else:
            if name := _token_type(source, number, word, rest) if is_labelled and (rest or by_token) else None:
                brackets.append(_Bracket(number, name, len(tokens), end=len(tokens) + 1))
            tokens.append(word)
            lines.append(number)
    if stack:
        _check_unclosed(source, stack, [b for b in brackets if b.type and b.end == len(tokens) and not by_token])
    if not tokens:
        source.repair(opened_at, "a sentence has no token", "it is left out")
    entities = []
    for bracket in brackets:
        if bracket.type and bracket.start < bracket.end:
            entities.append(Entity(bracket.type, bracket.start, bracket.end))
        elif bracket.type:
            source.repair(bracket.line, "an entity has no token", "it is left out", bracket.type)
    return Sentence(tuple(tokens), tuple(entities), starts_document=starts_document, lines=tuple(lines))


def _token_type(source: Source, number: int, token: str, fields: str) -> str | None:
    """The part of speech in the `tokens` task. Otherwise an entity's type, which belongs on a bracket."""
    tag = fields.partition("\t")[0].strip(" ")
    if source.options.task == "tokens":
        if not tag:
            raise source.error(number, f"{token[:60]!r} has no part of speech, which the tokens task reads.")
        return tag
    if tag.startswith(("B-", "I-")):
        source.repair(number, "a token has a label, where SSF marks entities with brackets", "it is ignored", tag)
    if name := entity_type(source, number, fields):
        source.repair(number, "an entity is marked on a token's line", "it is read as that one token", fields.strip())
    return name


def _check_unclosed(source: Source, still_open: list[_Bracket], closed_last: list[_Bracket]) -> None:
    if not all(bracket.is_root for bracket in still_open):
        raise source.error(
            still_open[-1].line, f"this {_OPEN} is never closed. Add a line with {_CLOSE} after its tokens."
        )
    # An entity that lacks its own )) takes the sentence's, and so seems to run to the end.
    if closed_last:
        raise source.error(
            closed_last[0].line, f"this {_OPEN} or the sentence's own is never closed. Add the missing {_CLOSE}."
        )
    source.repair(still_open[-1].line, "a sentence's outer bracket is never closed", "it ends with the sentence")


def _fields(source: Source, number: int, line: str) -> tuple[str, str, str]:
    """The address, the token or bracket, and the rest of the line."""
    address, tab, after = line.partition("\t")
    address = address.strip(" \ufeff")
    if tab and (not address or _ADDRESS.fullmatch(address)):
        word, _, rest = after.partition("\t")
        if address and word:
            return address, word.strip(" "), rest
    if line.strip() == _CLOSE:
        return "", _CLOSE, ""
    address, word, rest = [*re.split(r"[ \t]+", line.strip(" \t"), maxsplit=2), "", ""][:3]
    if not _ADDRESS.fullmatch(address):
        raise source.error(
            number, f"{line[:60]!r} is not a line of SSF, which is a number, a tab and a token or {_OPEN}."
        )
    if word:
        source.repair(number, "a line of SSF is not separated by single tabs", "it is split at its spaces", line)
    return address, word, rest


def _lines(sentence: Sentence, scheme: Scheme) -> Iterator[str]:
    return _tagged_lines(sentence) if scheme == "plain" else _bracketed_lines(sentence)


def _tagged_lines(sentence: Sentence) -> Iterator[str]:
    for index, (token, label) in enumerate(zip(sentence.tokens, sentence.entities, strict=True)):
        if _UNWRITABLE_TOKEN.search(token) or (token == _OPEN and label.type != _SYMBOL):
            raise _cannot_hold(sentence, index, token)
        if _UNWRITABLE_TOKEN.search(label.type):
            raise _cannot_hold(sentence, index, label.type)
        yield f"{index + 1}\t{token}\t{label.type}\t"


def _bracketed_lines(sentence: Sentence) -> Iterator[str]:
    waiting = sorted(sentence.entities, key=lambda entity: (entity.token_start, -entity.token_end))[::-1]
    address, ends = [0], []
    for index, token in enumerate(sentence.tokens):
        while waiting and waiting[-1].token_start == index:
            entity = waiting.pop()
            if not _WRITABLE_TYPE.fullmatch(entity.type):
                raise _cannot_hold(sentence, index, entity.type)
            address[-1] += 1
            yield f"{'.'.join(map(str, address))}\t{_OPEN}\tNP\t<ne={entity.type}>"
            address.append(0)
            ends.append(entity.token_end)
        if _UNWRITABLE_TOKEN.search(token):
            raise _cannot_hold(sentence, index, token)
        address[-1] += 1
        yield f"{'.'.join(map(str, address))}\t{token}\t{_SYMBOL if token == _OPEN else ''}\t"
        while ends and ends[-1] == index + 1:
            ends.pop()
            address.pop()
            yield f"\t{_CLOSE}"


def _cannot_hold(sentence: Sentence, index: int, text: str) -> VoteensError:
    place = f"{sentence.file}:{sentence.lines[index]}: " if sentence.file and sentence.lines else ""
    return VoteensError(f"{place}the ssf format cannot hold {text[:60]!r} as it is. Write jsonl instead.")
