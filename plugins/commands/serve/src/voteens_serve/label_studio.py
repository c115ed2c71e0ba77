"""Label Studio's protocol for a model's server: from a project's labelling setup and its tasks, to predictions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import attrs
from defusedxml.ElementTree import fromstring
from pydantic import BaseModel, Field

from voteens import Explanation, Mention
from voteens_serve.bodies import MAX_CHARACTERS, MAX_TEXTS
from voteens_serve.refusal import RefusalError
from voteens_serve.service import Record, Service

_VARIABLE = re.compile(r"\$([^$\s]+)")
_HALF_OF_A_PAIR = re.compile("[\ud800-\udfff]")
_MAX_SETUP_CHARACTERS = 500_000
_MAX_CONTROLS = 50
# Label Studio's key for the lines of a text file that was imported before the project had a setup.
_UNNAMED = "$undefined$"


class Setup(BaseModel):
    label_config: str = Field(alias="schema", max_length=_MAX_SETUP_CHARACTERS, description="The labelling setup.")


class Task(BaseModel):
    data: dict[str, Any]


class Tasks(BaseModel):
    tasks: list[Task] = Field(max_length=MAX_TEXTS, fail_fast=True)
    label_config: str = Field(max_length=_MAX_SETUP_CHARACTERS, description="The labelling setup.")


@attrs.frozen
class Control:
    """A `<Labels>` tag, with the `<Text>` that it marks."""

    name: str
    text_name: str
    key: str
    """Where a task's data has that text."""
    labels: Mapping[str, str]
    """For each of the model's types that it has a label for."""


def controls_in(label_config: str, types: Sequence[str]) -> list[Control]:
    """Those that can show some of these types. Refuses a setup that has none, as it would only ever be empty."""
    try:
        tags: list[Element] = list(fromstring(label_config, forbid_dtd=True).iter())
    except (ParseError, ValueError):
        raise RefusalError(422, "the labelling setup is not well-formed XML, or it has a DOCTYPE.") from None
    texts = {each.get("name"): each for each in tags if each.tag.lower() == "text"}
    marking = [each for each in tags if each.tag.lower() == "labels" and _attribute(each, "toname") in texts]
    if not 0 < len(marking) <= _MAX_CONTROLS:
        raise RefusalError(422, f"the labelling setup needs 1 to {_MAX_CONTROLS} <Labels> whose toName is a <Text>.")
    controls = [
        Control(each.get("name", ""), name := _attribute(each, "toname"), _key_of(texts[name]), labels)
        for each in marking
        if (labels := _labels_for(each, types))
    ]
    if not controls:
        raise RefusalError(
            422,
            f"no label of the project is a type of the model ({', '.join(types)}). Name a label's types, as in "
            f'<Label value="..." predicted_values="{"".join(types[:1])}"/>.',
        )
    return controls


def predictions(service: Service, asked: Tasks) -> list[Record]:
    """One for each task. A text is tagged as it stands, so an address in a task is never fetched."""
    controls = controls_in(asked.label_config, service.model.types)
    keys = list(dict.fromkeys(each.key for each in controls))
    texts = [_text_of(number, task.data, key) for number, task in enumerate(asked.tasks) for key in keys]
    explanations, results = iter(service.explanations(texts)), []
    for _ in asked.tasks:
        found = {key: next(explanations) for key in keys}
        regions = [{"id": f"e{number}", **each} for number, each in enumerate(_regions(controls, found))]
        results.append({"model_version": service.version, "score": _score(controls, found), "result": regions})
    return results


def _attribute(tag: Element, name: str) -> str:
    """Label Studio's editor takes the names of tags and attributes in any case."""
    return next((value for key, value in tag.items() if key.lower() == name), "")


def _key_of(text: Element) -> str:
    if _attribute(text, "valuetype").lower() == "url":
        raise RefusalError(422, 'this server fetches no address. Put the texts in the tasks, and drop valueType="url".')
    if not (variable := _VARIABLE.fullmatch(_attribute(text, "value"))):
        raise RefusalError(422, 'the value of a <Text> must be one variable, as in value="$text".')
    return variable[1]


def _labels_for(control: Element, types: Sequence[str]) -> dict[str, str]:
    """A type's label is the one that lists it in `predicted_values`, or has its name, or has that in another case."""
    listed: dict[str, str] = {}
    named: dict[str, str] = {}
    for each in control.iter():
        if each.tag.lower() == "label" and (value := _attribute(each, "value")):
            stored = _attribute(each, "alias") or value  # Results hold the alias, where there is one.
            listed |= {name.strip(): stored for name in _attribute(each, "predicted_values").split(",")}
            named |= {value: stored, stored: stored}
    folded = {name.casefold(): stored for name, stored in named.items()}
    labels = {name: listed.get(name) or named.get(name) or folded.get(name.casefold()) for name in types}
    return {name: label for name, label in labels.items() if label}


def _text_of(number: int, data: Mapping[str, Any], key: str) -> str:
    text: Any = data
    for part in [key] if key in data else re.findall(r"[^.\[\]]+", key):
        parts = {str(at): each for at, each in enumerate(text)} if isinstance(text, list) else text
        text = parts.get(part) if isinstance(parts, dict) else None
    text = data.get(_UNNAMED) if text is None else text
    if not isinstance(text, str):
        raise RefusalError(422, f"tasks[{number}]: its data has no string under the key that the <Text> names.")
    if len(text) > MAX_CHARACTERS:
        raise RefusalError(422, f"tasks[{number}]: its text is over the limit of {MAX_CHARACTERS:,} characters.")
    if _HALF_OF_A_PAIR.search(text):
        raise RefusalError(422, f"tasks[{number}]: its text holds half of a UTF-16 pair.")
    return text


def _regions(controls: Sequence[Control], found: Mapping[str, Explanation]) -> Iterator[Record]:
    for control in controls:
        document = found[control.key].document
        for each in document.entities:
            if each.type in control.labels:
                yield _region(control, document.text, each)


def _region(control: Control, text: str, entity: Mention) -> Record:
    """Label Studio counts code points, as voteens does, so an emoji moves no offset."""
    start, end = entity.start, entity.end
    return {
        "from_name": control.name,
        "to_name": control.text_name,
        "type": "labels",
        "value": {"start": start, "end": end, "text": text[start:end], "labels": [control.labels[entity.type]]},
    } | ({} if entity.confidence is None else {"score": entity.confidence})


def _score(controls: Sequence[Control], found: Mapping[str, Explanation]) -> float:
    """The chance of the least certain decision, a rejection too, so that sorting by it puts the doubtful first."""
    chances = (
        chance if each.is_in_answer else 1 - chance
        for control in controls
        for each in found[control.key].decisions
        if each.entity.type in control.labels and (chance := each.entity.confidence) is not None
    )
    return round(min(chances, default=1.0), 4)
