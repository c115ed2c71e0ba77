"""Checks of a recognizer."""

import json
import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any
from unittest import SkipTest

import attrs

from voteens.base.files import InputFile
from voteens.corpus.documents import Document, Mention
from voteens.interfaces.recognizer import Recognizer
from voteens.plugins.checking import SettingsChecker
from voteens.plugins.component import as_settings
from voteens.plugins.registry import Registry
from voteens_testing import samples
from voteens_testing.common import brief, describes_itself, in_worker, unchanged
from voteens_testing.explaining import explained

_PLAIN = (
    "Ravi Varma joined Zenith Mills near Rampur.",
    "On 3 May 2021 Mary Smith paid Google $1,200 in London.",
    "nothing happened today",
    "Write to amala@example.org, or ring 020 7946 0123.",
    "कमला कानपुर गई। Amala stayed in Sonpur.",
)
# Each opening has another length in bytes, in UTF-16, in NFC, in small letters, or with its white space tidied.
_OPENINGS = ("🙂🙂 𝒳 ", "e\u0301te\u0301 \u095c ", "İİ ßß ", " \t  ", "One.\r\n\r\nTwo.\n", "\ufeffa\u00a0b\u2028")
_ODD = ("", " ", "\n\n", ".", "a\x00b", " ".join(samples.ODD_WORDS))
_LONG = "\n".join([" ".join(_PLAIN)] * 40 + [" ".join([_PLAIN[0].rstrip(".")] * 250)])
_CONFIDENCE_TOLERANCE = 1e-3


def has_a_steady_fingerprint(recognizer: Recognizer) -> None:
    before = recognizer.fingerprint()
    assert isinstance(before, str), f"fingerprint must give a string, not {brief(before)}"
    _answers(recognizer, _PLAIN[:1])
    assert recognizer.fingerprint() == before, "the fingerprint changed, so no answer would be found in the cache"


def answers_each_text_in_order(recognizer: Recognizer) -> None:
    _answers(recognizer, [*_PLAIN, _PLAIN[0]])
    _answers(recognizer, [])


def counts_offsets_in_the_text_as_given(recognizer: Recognizer) -> None:
    answers = _answers(recognizer, [opening + text for opening in _OPENINGS for text in _PLAIN])
    if not any(answer.entities for answer in answers):
        raise SkipTest("it finds nothing in the sample texts. Give it parameters with which it finds Rampur or London")


def copes_with_empty_and_odd_texts(recognizer: Recognizer) -> None:
    _answers(recognizer, _ODD)


def reads_a_long_text_to_its_end(recognizer: Recognizer) -> None:
    short, long = _answers(recognizer, [_PLAIN[0], _LONG])
    if short.entities:
        last = max((each.end for each in long.entities), default=0)
        assert last > 0.9 * len(_LONG), f"it finds nothing after character {last:,} of {len(_LONG):,}. Read in pieces"


def answers_alike_however_texts_are_batched(recognizer: Recognizer) -> None:
    together, recognize = _answers(recognizer, _PLAIN), recognizer.load()
    apart = [answer for text in reversed(_PLAIN) for answer in recognize([text])][::-1]
    assert _alike(together, apart), "a text's answer depends on the other texts, or on earlier calls"


def leaves_its_input_alone(recognizer: Recognizer) -> None:
    texts = list(_PLAIN)
    with unchanged(texts=texts):
        list(recognizer.load()(texts))


def survives_a_model_file(recognizer: Recognizer) -> None:
    checker = SettingsChecker(Registry(()), {file.name: file for file in _files(recognizer)}.__getitem__)
    again = checker.instance(type(recognizer), json.loads(json.dumps(as_settings(recognizer))), ())
    assert again is not None, f"its saved parameters are refused: {checker.faults}"
    assert not checker.faults, f"its saved parameters are refused: {checker.faults}"
    assert _alike(_answers(recognizer, _PLAIN), _answers(again, _PLAIN)), "its parameters alone give other answers"


def runs_in_a_worker_process(recognizer: Recognizer) -> None:
    fingerprint, answers = in_worker(_fingerprint_and_answers, recognizer)
    assert fingerprint == recognizer.fingerprint(), "its fingerprint differs in another process"
    assert _alike(answers, _answers(recognizer, _PLAIN)), "its answers differ in another process"


def announces_its_work_in_a_sentence(recognizer: Recognizer) -> None:
    if not hasattr(recognizer, "announce"):
        raise SkipTest("it has no `announce`")
    said = recognizer.announce(3)
    assert isinstance(said, str), f"announce must return a sentence, not {brief(said)}. Core prints it"


def _fingerprint_and_answers(recognizer: Recognizer) -> tuple[str, list[Document]]:
    return recognizer.fingerprint(), _answers(recognizer, _PLAIN)


def _answers(recognizer: Recognizer, texts: Sequence[str]) -> list[Document]:
    recognize = recognizer.load()
    assert callable(recognize), f"load must return a function of the texts, not {brief(recognize)}"
    given = recognize(list(texts))
    assert isinstance(given, Iterable), f"expected a voteens.Document for each text, not {brief(given)}"
    answers = list(given)
    assert len(answers) == len(texts), f"it gave {len(answers)} answers for {len(texts)} texts"
    for text, answer in zip(texts, answers, strict=True):
        assert isinstance(answer, Document), f"each answer must be a voteens.Document, not {brief(answer)}"
        assert answer.text == text, f"the answer for {brief(text)} must hold that very text, not {brief(answer.text)}"
        assert isinstance(answer.entities, Sequence), f"entities must be a tuple, not {brief(answer.entities)}"
        assert not (answer.abstains and answer.entities), "an answer that abstains must have no entities"
        for entity in answer.entities:
            _assert_well_formed(entity, text)
        assert len(set(_places(answer))) == len(answer.entities), "it gives an entity twice"
    return answers


def _assert_well_formed(entity: Mention, text: str) -> None:
    assert isinstance(entity, Mention), f"each entity must be a voteens.Mention, not {brief(entity)}"
    assert isinstance(entity.type, str), f"the type of {entity} must be a string"
    assert entity.type.strip(), f"{entity} has no type"
    assert not entity.type.startswith(("B-", "I-")), f"{entity} has a token's label. Join the tokens into entities"
    assert all(isinstance(end, Integral) for end in (entity.start, entity.end)), f"{entity} needs whole offsets"
    assert 0 <= entity.start < entity.end <= len(text), f"{entity} is empty or outside the text. Count code points"
    assert entity.text in ("", found := text[entity.start : entity.end]), (
        f"the offsets of {entity} point at {found!r}. Count code points of the text as it was given"
    )
    confidence: object = entity.confidence
    is_share = isinstance(confidence, Real) and 0 <= float(confidence) <= 1
    assert confidence is None or is_share, f"the confidence of {entity} must be None or from 0 to 1"


def _places(answer: Document) -> list[tuple[str, int, int]]:
    return [(each.type, each.start, each.end) for each in answer.entities]


def _alike(some: Sequence[Document], others: Sequence[Document]) -> bool:
    confidences = ([each.confidence or 0.0 for one in side for each in one.entities] for side in (some, others))
    return list(map(_places, some)) == list(map(_places, others)) and all(
        math.isclose(a, b, abs_tol=_CONFIDENCE_TOLERANCE) for a, b in zip(*confidences, strict=True)
    )


def _files(value: Any) -> list[InputFile]:
    if isinstance(value, InputFile):
        return [value]
    if attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple | list) else ()
    return [file for part in parts for file in _files(part)]


RECOGNIZER_CHECKS = explained(
    describes_itself,
    has_a_steady_fingerprint,
    answers_each_text_in_order,
    counts_offsets_in_the_text_as_given,
    copes_with_empty_and_odd_texts,
    reads_a_long_text_to_its_end,
    answers_alike_however_texts_are_batched,
    leaves_its_input_alone,
    survives_a_model_file,
    runs_in_a_worker_process,
    announces_its_work_in_a_sentence,
    interfaces=(Recognizer,),
)
