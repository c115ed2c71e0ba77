"""Label Studio's JSON: tasks with `data`, and `annotations` or `predictions`."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens import Document, Mention, Source

_SHAPE = '{"data": {"text": "Mira left."}, "annotations": [{"result": [...]}]}'
_ADDRESS = re.compile(r"(/data/|[a-z0-9-]{2,12}://)\S+")
_MINIMAL_NOTES = ("id", "annotator", "annotation_id", "created_at", "updated_at")


@attrs.frozen
class LabelStudio:
    """Label Studio's JSON export. It is written with annotations."""

    written_as: ClassVar[str] = "annotations"

    def recognise(self, source: Source) -> float:
        return 0.95 if any(isinstance(each, dict) and "data" in _task(each) for each in source.sample) else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        is_annotated = self.written_as == "annotations" and _wants_annotations(source)
        for line, record in source.records():
            if not isinstance(record, dict) or "data" not in (task := _task(record)):
                raise source.error(line, f'this task has no "data". A task is like {_SHAPE}')
            given = (_annotations(task) if is_annotated else task.get("predictions")) or []
            if not _are_objects(given) or not all(_are_objects(each.get("result", [])) for each in given):
                raise source.error(line, f'an annotation needs a list under "result". A task is like {_SHAPE}')
            given = [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]
            if len(given) > 1:
                source.repair(line, "a task has several annotations", "the ground truth, or else the last, is read")
            elif not given and source.options.needs_labels:
                source.repair(line, "a task has no annotation", "it is read as unlabelled")
            chosen: dict[str, Any] = max(reversed(given), key=lambda each: bool(each.get("ground_truth")), default={})
            results = chosen.get("result", [])
            key = _text_key(source, line, task["data"], results)
            if elsewhere := [x for x in results if x.get("to_name") in [*task["data"].keys() - {key}] and _is_span(x)]:
                remedy = f"only those of {key!r} are read, unless --columns names another"
                source.repair(line, "a task has entities in several texts", remedy, elsewhere[0]["to_name"])
            text, foreign = task["data"][key], set(map(id, elsewhere))
            spans = (each for each in results if _is_span(each) and id(each) not in foreign)
            entities = tuple(each for result in spans for each in _mentions(source, line, result, text))
            yield Document(text, entities, task.get("id"), abstains=not given, line=line)

    def write_documents(self, documents: Iterable[Document]) -> Iterator[str]:
        yield "["
        for number, document in enumerate(documents):
            task: dict[str, Any] = {} if document.id is None else {"id": document.id}
            task["data"] = {"text": document.text}
            answers = {self.written_as: None if document.abstains else document.entities}
            if document.suggested is not None:
                answers["predictions"] = document.suggested
            for key, entities in answers.items():
                results = [_result(document.text, each, at) for at, each in enumerate(entities or ())]
                version = {"model_version": "voteens"} if key == "predictions" else {}
                task[key] = [] if entities is None else [version | {"result": results}]
            yield ("," if number else "") + "\n" + json.dumps(task, ensure_ascii=False)
        yield "\n]\n"


@attrs.frozen
class PreAnnotations(LabelStudio):
    """Label Studio's JSON with predictions, which it shows to annotators to correct."""

    written_as: ClassVar[str] = "predictions"

    def recognise(self, source: Source) -> float:
        return super().recognise(source) / 2  # The other reads these too.


def _annotations(task: dict[str, Any]) -> Any:
    return task.get("annotations", task.get("completions"))


def _task(record: dict[str, Any]) -> dict[str, Any]:
    """As the full JSON export has it, from that, from a storage's file of one annotation, or from JSON-MIN."""
    match record:
        case {"data": dict()}:
            return record
        case {"task": {"data": dict()} as task, "result": list()}:
            return {"id": task.get("id"), "data": task["data"], "annotations": [record]}
        case {"annotator": _, "id": _} if _is_minimal(record):
            # A task with no entity has no key for them.
            results = [{"value": region} for value in record.values() if _are_regions(value) for region in value]
            data = {key: value for key, value in record.items() if key not in _MINIMAL_NOTES}
            return {"id": record["id"], "data": data, "annotations": [{"result": results}]}
    return {}


def _is_minimal(record: dict[str, Any]) -> bool:
    lists = [value for value in record.values() if isinstance(value, list)]
    return any(map(_are_regions, lists)) or (
        "annotation_id" in record and all(x and isinstance(x[0], str) for x in lists)
    )


def _are_regions(value: Any) -> bool:
    return bool(value) and _are_objects(value) and all("labels" in each for each in value)


def _wants_annotations(source: Source) -> bool:
    """Predictions that nobody has checked must not pass for annotations, nor annotations for a tagger's output."""
    if not source.options.needs_labels:
        return True
    # A copy, so as not to use up records that are being streamed.
    tasks = [_task(each) for _, each in Source(source.name, source.text).records() if isinstance(each, dict)]
    if not any(map(_annotations, tasks)):
        return False
    if source.options.side == "predicted" and any(x.get("predictions") for x in tasks):
        if "annotations" in (source.options.columns or ()):
            return True
        if not all(_are_objects(each.get("predictions", [])) for each in tasks):
            fault = "an output has annotations, and of its predictions only the numbers"
            source.repair(1, fault, "the annotations are read")
            return True
        remedy = "the predictions are read, unless --columns is text,annotations"
        source.repair(1, "an output has both annotations and predictions", remedy)
        return False
    return True


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _text_key(source: Source, line: int, data: dict[str, Any], results: list[dict[str, Any]]) -> str:
    texts = [key for key, value in data.items() if isinstance(value, str)]
    targets = [str(each.get("to_name")) for each in results if _is_span(each)]
    names = [*(source.options.columns or ())[:1], *sorted(targets, key=lambda name: name != "text"), "text"]
    if (key := next((name for name in names if name in texts), None)) is None and len(texts) != 1:
        problem = 'this task has no "text" in its "data". Name the key of the text with --columns'
        raise source.error(line, f"{problem}. Choose from: {', '.join(texts[:20])}.")
    if _ADDRESS.fullmatch(data[key := key or texts[0]]) and targets and not any(map(_states_text, results)):
        raise source.error(line, "this task has the address of its text, and not the text. Put that in its place.")
    return key


def _states_text(result: dict[str, Any]) -> bool:
    return isinstance(value := result.get("value"), dict) and bool(value.get("text"))


def _is_span(result: dict[str, Any]) -> bool:
    """Choices, relations and notes are no entities."""
    if (kind := result.get("type", "labels")) == "taxonomy":
        return isinstance(value := result.get("value"), dict) and "start" in value
    return kind in ("labels", "hypertextlabels", "paragraphlabels")


def _mentions(source: Source, line: int, result: dict[str, Any], text: str) -> Iterator[Mention]:
    value: Any = result.get("value")
    match value:
        case {"start": start, "end": end, "labels": list(labels)} | {
            "start": start,
            "end": end,
            "taxonomy": list(labels),
        }:
            labels = [each[-1] if each and isinstance(each, list) else each for each in labels]
            if not labels:
                source.repair(line, "a region has no label", "it is left out")
            stated = value.get("text", "")
            if isinstance(stated, str) and "\\n" in stated and stated not in text:
                stated = stated.replace("\\n", "\n")  # The editor spells a line break out.
            yield from (Mention(label, start, end, stated, result.get("score", value.get("score"))) for label in labels)
        case _:
            raise source.error(line, 'the "value" of a result needs a "start", an "end" and "labels", over plain text.')


def _result(text: str, mention: Mention, number: int) -> dict[str, Any]:
    start, end = mention.start, mention.end
    return {
        "id": f"e{number}",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": {"start": start, "end": end, "text": text[start:end], "labels": [mention.type]},
    } | ({} if mention.confidence is None else {"score": mention.confidence})
