"""Checks of a format. They read what it writes."""

from collections.abc import Iterable
from typing import Any
from unittest import SkipTest

from voteens.base.errors import VoteensError
from voteens.corpus.labels import Task
from voteens.corpus.sentences import Entity, Sentence
from voteens.interfaces.format import Format
from voteens.interfaces.source import ReadOptions, Source
from voteens_testing import samples
from voteens_testing.common import brief, describes_itself
from voteens_testing.explaining import explained


def _bare(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Tokens and entities are all that every format must keep."""
    return [
        Sentence(each.tokens, tuple(sorted(each.entities, key=lambda entity: (entity.token_start, -entity.token_end))))
        for each in sentences
    ]


def _read(format: Format, text: str, task: Task = "entities") -> list[Sentence]:
    sentences: list[Any] = list(format.read(Source("sample", text, ReadOptions(task=task))))
    for sentence in sentences:
        assert isinstance(sentence, Sentence), f"read must yield voteens.Sentence values, not {brief(sentence)}"
    return [each for each in sentences if each.tokens]


def _assert_reads_back(format: Format, sentences: list[Sentence], task: Task = "entities") -> None:
    text = "".join(format.write(sentences, "plain" if task == "tokens" else "bio"))
    found = _bare(_read(format, text, task))
    assert len(found) == len(sentences), f"{len(sentences)} sentences were written, and {len(found)} read"
    for written, read in zip(sentences, found, strict=True):
        assert written == read, f"{written} was read back as {read}"


def _usual() -> list[Sentence]:
    touching = Sentence(("Amala", "Ravi", "Varma"), (Entity("PER", 0, 1), Entity("PER", 1, 3)))
    return [*_bare(samples.held_out_corpus().sentences()), touching, Sentence(("Yes",))]


def reads_back_what_it_writes(format: Format) -> None:
    _assert_reads_back(format, _usual())


def reads_back_a_label_for_every_token(format: Format) -> None:
    try:
        _assert_reads_back(format, _bare(samples.as_token_task(samples.held_out_corpus()).sentences()), "tokens")
    except VoteensError as error:
        raise SkipTest(f"it refuses the tokens task: {error}") from None


def keeps_nesting_if_it_says_so(format: Format) -> None:
    if not format.keeps_nesting:
        raise SkipTest("it does not keep nesting")
    entities = Entity("ORG", 0, 3), Entity("LOC", 0, 2), Entity("PER", 0, 2), Entity("LOC", 1, 2)
    _assert_reads_back(format, [Sentence(("Upper", "Ghat", "Mills"), entities)])


def keeps_or_refuses_odd_tokens(format: Format) -> None:
    for token in (*samples.ODD_WORDS, "a b", "a\tb", "a\nb", "a\u2028b", "((", "))", "_", "-DOCSTART-"):
        sentences = [*_usual()[:3], Sentence((token, "and", token), (Entity("PER", 2, 3),))]
        try:
            "".join(format.write(sentences, "bio"))
        except VoteensError:
            continue
        _assert_reads_back(format, sentences)


def gives_the_line_of_every_token(format: Format) -> None:
    text = "".join(format.write(_usual(), "bio"))
    lines = dict(enumerate(text.split("\n"), start=1))
    for sentence in _read(format, text):
        assert len(sentence.lines) == len(sentence.tokens), "a sentence needs a line for each token"
        for token, line in zip(sentence.tokens, sentence.lines, strict=True):
            assert not token.isascii() or token in lines.get(line, ""), (
                f"'{token}' is not on line {line}, counting from 1"
            )


def writes_as_the_sentences_come(format: Format) -> None:
    sentences = iter(_usual())
    next(piece for piece in format.write(sentences, "bio") if "." in piece)
    assert list(sentences), "write took every sentence before it gave the first: `voteens tag` could not stream"


def recognises_what_it_writes(format: Format) -> None:
    if not hasattr(format, "recognise"):
        raise SkipTest("it is known by its extension alone")
    sureness = format.recognise(Source("sample", "".join(format.write(_usual(), "bio"))))
    assert 0 < sureness <= 1, f"recognise must give its own output a number above 0 and at most 1, not {sureness!r}"


def meets_a_damaged_file_with_a_message(format: Format) -> None:
    text = "".join(format.write(_usual()[:3], "bio"))
    cuts = range(0, len(text), max(1, len(text) // 40))
    for damaged in ("\n", "?\n", *(f"{text[:cut]}\n" for cut in cuts), *(text[cut:] for cut in cuts)):
        try:
            _read(format, damaged)
        except VoteensError as error:
            assert str(error).startswith("sample:"), f"use source.error, which names the place: {error}"  # noqa: PT017
        except Exception as error:
            raise AssertionError(f"{damaged!r} raised {error!r}, and not source.error(...)") from error


FORMAT_CHECKS = explained(
    describes_itself,
    reads_back_what_it_writes,
    reads_back_a_label_for_every_token,
    keeps_nesting_if_it_says_so,
    keeps_or_refuses_odd_tokens,
    gives_the_line_of_every_token,
    writes_as_the_sentences_come,
    recognises_what_it_writes,
    meets_a_damaged_file_with_a_message,
    interfaces=(Format,),
)
