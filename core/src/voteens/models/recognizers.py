"""Ready-made taggers at work: asking them, and laying their answers over tokens."""

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import attrs
import numpy as np

from voteens.base.errors import VoteensError
from voteens.corpus.alignment import Aligned
from voteens.corpus.documents import Document, Mention
from voteens.corpus.raw_text import RawText
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.experiment.recognizers import RecognizerSpec
from voteens.voting.candidates import Overlaps
from voteens.voting.covering import widened

Recognize: TypeAlias = Callable[[Sequence[str]], Iterable[Document]]

_TYPE_KEYS = ("type", "label", "entity_group")


@attrs.frozen(eq=False)
class SavedRecognizer:
    spec: RecognizerSpec
    fingerprint: str


def open_recognizer(spec: RecognizerSpec, from_python: Mapping[str, Any]) -> Recognize:
    if spec.plugin:
        return spec.plugin.value.load()
    given = from_python[spec.name]
    if hasattr(given, "tag_documents"):
        recognize: Recognize = given.tag_documents
        return recognize
    return partial(_one_by_one, given)


def check_given(specs: Iterable[RecognizerSpec], from_python: Mapping[str, Any], call: str) -> None:
    """`call` is the function that takes them."""
    if lacking := [spec.name for spec in specs if not spec.plugin and spec.name not in from_python]:
        example = ", ".join(f"{name!r}: ..." for name in lacking)
        raise VoteensError(
            f"{', '.join(lacking)} must come from Python, as a function or a voteens model: "
            f"voteens.{call}(..., recognizers={{{example}}})."
        )
    for name, given in from_python.items():
        if not (callable(given) or hasattr(given, "tag_documents")):
            raise VoteensError(f"the recognizer {name} must be a function of a text or a voteens model, not {given!r}.")


def _one_by_one(function: Callable[[str], Any], texts: Sequence[str]) -> Iterator[Document]:
    for text in texts:
        found = function(text)
        if isinstance(found, Document):
            yield found
        else:
            yield Document(text, tuple(map(_mention, getattr(found, "ents", found or ()))), abstains=found is None)


def _mention(found: Any) -> Mention:
    if isinstance(found, Mention):
        return found
    if hasattr(found, "start_char"):
        return Mention(found.label_, found.start_char, found.end_char)
    if (
        isinstance(found, Mapping)
        and {"start", "end"} <= found.keys()
        and (keys := [k for k in _TYPE_KEYS if k in found])
    ):
        score = found.get("confidence", found.get("score"))
        return Mention(found[keys[0]], found["start"], found["end"], confidence=None if score is None else float(score))
    if isinstance(found, tuple | list) and len(found) == 3 and isinstance(found[2], str):
        return Mention(found[2], found[0], found[1])
    raise VoteensError(
        f"{reprlib.repr(found)} is no entity. Give (start, end, type), a dict with those keys, or a voteens.Mention"
    )


def ask(name: str, recognize: Recognize, texts: Sequence[str]) -> Iterator[Document]:
    """Each answer as it comes, once it is known to be sound."""
    try:
        answers = iter(recognize(texts))
        for text in texts:
            if not isinstance(answer := next(answers, None), Document) or answer.text != text:
                raise VoteensError("it must give a voteens.Document for each text, in order and with that text")
            for each in answer.entities:
                if not (isinstance(each.type, str) and each.type and 0 <= each.start <= each.end <= len(text)):
                    raise VoteensError(f"{each} has no type, or is not inside its text of {len(text)} characters")
                if not 0 <= (each.confidence or 0) <= 1:
                    raise VoteensError(f"the confidence of {each} is not from 0 to 1")
            # A model that is a member must not pass a part of its vote for the whole.
            yield Document(text, abstains=True) if answer.unanswered_by else answer
    except VoteensError as error:
        raise VoteensError(f"the recognizer {name} failed: {str(error).rstrip('.')}.") from None
    except Exception as error:  # A stranger's code can raise anything.
        raise VoteensError(f"the recognizer {name} failed: {type(error).__name__}: {error}") from error


def over_tokens(answers: Sequence[Document], raw: RawText, text: Text, *, exactly: bool) -> Aligned:
    """`answers` are for `raw.documents`. Unless `exactly`, an entity takes all of each token that it touches."""
    entities = raw.to_tokens(raw.in_characters(answer.entities for answer in answers), text)
    abstains = np.array([answer.abstains for answer in answers], dtype=bool)
    abstained = abstains[raw.owners] if abstains.any() else None
    return Aligned(entities if exactly else attrs.evolve(entities, cuts=None).in_order(), abstained)


def always_kept(answers: Iterable[tuple[RecognizerSpec, Aligned]]) -> Spans:
    """The entities of the types in each one's `keep`, as certain. Of those that overlap, the longest covers all."""
    kept = Spans.join([answer.entities.with_types(spec.kept_types, spec.map) for spec, answer in answers if spec.keep])
    starts, ends = kept.extents()
    wins = Overlaps.among(kept).resolve((ends - starts).astype(np.float64))
    return widened(attrs.evolve(kept, scores=np.ones(len(kept))), wins)
