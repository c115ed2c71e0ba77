"""The shapes of requests and replies, from which the OpenAPI page is made, and the reasons for refusing a request."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, cast

from pydantic import BaseModel, ConfigDict, Field

from voteens import Target
from voteens_redact import Style

MAX_TEXTS = 10_000
MAX_CHARACTERS = 1_000_000
"""Of one text. The model takes it whole, in memory that grows with its length."""
MAX_NAMES = 300

# With a constraint, pydantic also refuses a string that holds half of a UTF-16 pair.
Unicode = Annotated[str, Field(max_length=MAX_CHARACTERS)]
_Percent = float | Unicode
_Percents = (
    _Percent
    | Annotated[dict[Unicode, float], Field(min_length=1, max_length=MAX_NAMES)]
    | Annotated[list[_Percent], Field(min_length=1, max_length=MAX_NAMES)]
)
_TARGET_KEYS = {"recall", "precision", "match"}


class Texts(BaseModel):
    # A misspelt "recall" must not be passed over.
    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [{"texts": ["Mira left Pune on Monday."]}]}
    )

    texts: list[Unicode] = Field(max_length=MAX_TEXTS, fail_fast=True, description="Each is one document.")
    recall: _Percents | None = Field(None, description='In percent: 98, {"PER": 99}, or [98, "PER=99"] for both.')
    precision: _Percents | None = Field(None, description="In the same forms as recall.")
    match: Unicode | None = Field(None, description="How those are measured. The default is covered.")

    @property
    def target(self) -> Target:
        return cast(Target, {key: value for key in _TARGET_KEYS if (value := getattr(self, key)) is not None})


class ToTag(Texts):
    min_confidence: float = Field(0.0, description="From 0 to 1. It cannot be given with a recall or a precision.")


class ToRedact(Texts):
    style: Style = Field("type", description="[PER]; [PER-1], for one name throughout a text; or a * for each letter.")
    types: list[Unicode] = Field([], max_length=MAX_NAMES, description="Hide only these. The default is all.")


class ToExplain(Texts):
    about: list[Unicode] = Field([], max_length=MAX_NAMES, description="Only what became of these words.")


class Entity(BaseModel):
    type: str
    start: int = Field(description="In code points, from 0.")
    end: int = Field(description="The first code point after it.")
    text: str
    confidence: float | None = None


class Document(BaseModel):
    text: str
    entities: list[Entity]


class Documents(BaseModel):
    documents: list[Document] = Field(description="One for each text, in order.")


class Explained(Document):
    tokens: list[dict[str, Any]] = Field(description="Each has text, start, end and sentence.")
    candidates: list[dict[str, Any]] = Field(
        description="Each has type, start, end, text, chance, threshold, kept, reason, why and members."
    )
    about: list[dict[str, Any]] | None = None


class Explanations(BaseModel):
    documents: list[Explained] = Field(description="One for each text, in order.")


class Description(BaseModel):
    name: str
    version: str
    types: list[str]
    most_recall: float | None = Field(description="The highest that can be asked for. Null if the model has no curve.")
    operating_point: str | None = Field(description="What is promised, and what that costs.")


class Refused(BaseModel):
    detail: str = Field(description="The reason. It quotes no text.")


def reason_for(fault: Mapping[str, Any], keys: Sequence[str]) -> str:
    """From one of pydantic's errors. Its input is left out, and so is a key that the client chose: it may be a text."""
    _, *place = fault["loc"]
    if fault["type"] == "json_invalid":
        return f"the body is not JSON, from character {place[0]} on."
    if not place:
        return f"the body must be a JSON object. Its keys may be: {', '.join(keys)}."
    if fault["type"] in ("extra_forbidden", "invalid_key") or place[0] not in keys:
        return f"the body has an unknown key. Choose from: {', '.join(keys)}."
    if place[0] in ("recall", "precision"):
        return f'{place[0]}: give it in percent, as in 98, {{"PER": 99}} or [98, "PER=99"].'
    where = place[0] + "".join(f"[{each}]" for each in place[1:2] if isinstance(each, int))
    problem = "It holds half of a UTF-16 pair" if fault["type"] == "string_unicode" else fault["msg"]
    return f"{where}{'.data' if place[2:3] == ['data'] else ''}: {problem}."
