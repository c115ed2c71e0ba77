"""Label Studio's JSON: tasks with `data`, and `annotations` or `predictions`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens import Document, Mention, Source

_SHAPE = '{"data": {"text": "Mira left."}, "annotations": [{"result": [...]}]}'


@attrs.frozen
class LabelStudio:
    """Label Studio's JSON export. It is written with annotations."""

    written_as: ClassVar[str] = "annotations"

    def recognise(self, source: Source) -> float:
        return (
            0.95 if any(isinstance(each, dict) and isinstance(each.get("data"), dict) for each in source.sample) else 0
        )

    def read_documents(self, source: Source) -> Iterator[Document]:
        # Predictions that nobody has checked must not pass for annotations among the real ones.
        is_annotated = self.written_as == "annotations" and (
            not source.options.needs_labels or _has_annotations(source)
        )
        for line, task in source.records():
            if not isinstance(task, dict) or not isinstance(task.get("data"), dict):
                raise source.error(line, f'this task has no "data". A task is like {_SHAPE}')
            given = (_annotations(task) if is_annotated else task.get("predictions")) or []
            if not _are_objects(given) or not all(_are_objects(each.get("result", [])) for each in given):
                raise source.error(line, f'an annotation needs a list under "result". A task is like {_SHAPE}')
            given = [each for each in given if not each.get("was_cancelled")]
            if len(given) > 1:
                source.repair(line, "a task has several annotations", "the ground truth, or else the last, is read")
            elif not given and source.options.needs_labels:
                source.repair(line, "a task has no annotation", "it is read as unlabelled")
            chosen: dict[str, Any] = max(reversed(given), key=lambda each: bool(each.get("ground_truth")), default={})
            results = chosen.get("result", [])
            text = _text(source, line, task["data"], results)
            entities = tuple(each for result in results for each in _mentions(source, line, result, text))
            yield Document(text, entities, task.get("id"), abstains=not given, line=line)

    def write_documents(self, documents: Iterable[Document]) -> Iterator[str]:
        yield "["
        for number, document in enumerate(documents):
            task: dict[str, Any] = {} if document.id is None else {"id": document.id}
            task["data"] = {"text": document.text}
            results = [_result(document.text, each, at) for at, each in enumerate(document.entities)]
            version = {"model_version": "voteens"} if self.written_as == "predictions" else {}
            task[self.written_as] = [] if document.abstains else [version | {"result": results}]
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


def _has_annotations(source: Source) -> bool:
    # A copy, so as not to use up records that are being streamed.
    tasks = Source(source.name, source.text).records()
    return any(isinstance(task, dict) and _annotations(task) for _, task in tasks)


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _text(source: Source, line: int, data: dict[str, Any], results: list[dict[str, Any]]) -> str:
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    names = [*(source.options.columns or ())[:1], *(str(each.get("to_name")) for each in results), "text"]
    if (key := next((name for name in names if name in texts), None)) is None and len(texts) != 1:
        raise source.error(line, 'this task has no "text" in its "data". Name the key of the text with --columns.')
    return texts[key or next(iter(texts))]


def _mentions(source: Source, line: int, result: dict[str, Any], text: str) -> Iterator[Mention]:
    """Choices, relations and notes are no entities."""
    if result.get("type", "labels") not in ("labels", "hypertextlabels", "paragraphlabels"):
        return
    value: Any = result.get("value")
    match value:
        case {"start": start, "end": end, "labels": list(labels)}:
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
