"""Label Studio's JSON: tasks with `data`, and `annotations` or `predictions`."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

import attrs

from voteens import Document, Mention, Source
from voteens_label_studio.tasks import SHAPE, annotations_of, are_objects, read_tasks, task_of

_ADDRESS = re.compile(r"(/data/|[a-z0-9-]{2,12}://)\S+")
# The fields that hold what a task has outside its data, so that it can be written back as it came.
_TEXT_KEY, _TASK_META, _RESULT_NAMES = _OUTSIDE_DATA = "text_key", "task_meta", "result_names"


@attrs.frozen
class LabelStudio:
    """Label Studio's JSON export. It is written with annotations."""

    written_as: ClassVar[str] = "annotations"

    def recognise(self, source: Source) -> float:
        return 0.95 if any(map(task_of, source.sample)) else 0

    def read_documents(self, source: Source) -> Iterator[Document]:
        is_annotated = self.written_as == "annotations" and _wants_annotations(source)
        sample = [task for task in map(task_of, source.sample) if task]
        usual_key, usual_regions = _shown_key(*sample), [each for task in sample for each in _regions(task)][:1]
        for line, task in read_tasks(source):
            given = annotations_of(task) if is_annotated else task.get("predictions")
            data, key = task["data"], _text_key(source, line, task["data"], _shown_key(task) or usual_key)
            for own in _by_annotator(given) if source.options.by_annotator else [given]:
                chosen = _chosen(source, line, own or [], data) if source.options.needs_labels else None
                spans = _spans_in(source, line, data, key, (chosen or {}).get("result", []))
                yield Document(
                    data[key],
                    tuple(each for result in spans for each in _mentions(source, line, result, data[key])),
                    _id(source, line, task),
                    abstains=chosen is None,
                    line=line,
                    fields=_fields(task, key, spans or _regions(task) or usual_regions),
                    annotator=_annotator(chosen or {}),
                )

    def write_documents(self, documents: Iterable[Document]) -> Iterator[str]:
        yield "["
        for number, document in enumerate(documents):
            task: dict[str, Any] = {} if document.id is None else {"id": document.id}
            task["data"] = _data(document)
            task |= {"meta": document.fields[_TASK_META]} if _TASK_META in document.fields else {}
            names, own_names = _usual_names(next(iter(task["data"]))), document.fields.get(_RESULT_NAMES)
            names |= {key: own_names[key] for key in names if isinstance(own_names, dict) and key in own_names}
            answers = {self.written_as: None if document.abstains else document.entities}
            if document.suggested is not None:
                answers["predictions"] = document.suggested
            for key, entities in answers.items():
                results = [_result(document.text, names, each, at) for at, each in enumerate(entities or ())]
                # On import, an annotation that does not deny it becomes the ground truth, and so beats any later one.
                about = {"model_version": "voteens"} if key == "predictions" else {"ground_truth": False}
                task[key] = [] if entities is None else [about | {"result": results}]
            yield ("," if number else "") + "\n" + json.dumps(task, ensure_ascii=False)
        yield "\n]\n"


@attrs.frozen
class PreAnnotations(LabelStudio):
    """Label Studio's JSON with predictions, which it shows to annotators to correct."""

    written_as: ClassVar[str] = "predictions"

    def recognise(self, source: Source) -> float:
        return super().recognise(source) / 2  # The other reads these too.


def _wants_annotations(source: Source) -> bool:
    """Predictions that nobody has checked must not pass for annotations, nor annotations for a tagger's output."""
    if not source.options.needs_labels or source.options.side == "gold":
        return True
    tasks = [task_of(each) for _, each in source.records()]
    if not any(map(annotations_of, tasks)):
        return False
    if source.options.side == "predicted" and any(x.get("predictions") for x in tasks):
        if "annotations" in (source.options.columns or ()):
            return True
        if not all(are_objects(each.get("predictions", [])) for each in tasks):
            fault = "an output has annotations, and of its predictions only the numbers"
            source.repair(1, fault, "the annotations are read")
            return True
        remedy = "the predictions are read, unless --columns is text,annotations"
        source.repair(1, "an output has both annotations and predictions", remedy)
        return False
    return True


def _chosen(source: Source, line: int, given: Any, data: dict[str, Any]) -> dict[str, Any] | None:
    """One of a task's annotations, or of its predictions."""
    if not are_objects(given) or not all(are_objects(each.get("result", [])) for each in given):
        raise source.error(line, f'an annotation needs a list under "result". A task is like {SHAPE}')
    kept: list[dict[str, Any]] = [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]
    if len(kept) > 1:
        source.repair(line, "a task has several annotations", "the ground truth, or else the last, is read")
    elif not kept:
        source.repair(line, "a task has no annotation", "it is read as unlabelled")
    # A task of `review` comes with the labels in doubt. Unless somebody has worked on those, they are no ground truth.
    doubted = given[0] if given and data.keys() >= {"place", "advice"} and not given[0].get("lead_time") else None
    return max(reversed(kept), key=lambda each: bool(each.get("ground_truth")) and each is not doubted, default=None)


def _by_annotator(given: Any) -> list[Any]:
    """Each person's annotations of a task. Those that were skipped are nobody's."""
    if not are_objects(given):
        return [given]
    own: dict[str | None, list[Any]] = {}
    for each in given:
        if not (each.get("was_cancelled") or each.get("skipped")):
            own.setdefault(_annotator(each), []).append(each)
    return list(own.values()) or [[]]


def _annotator(annotation: dict[str, Any]) -> str | None:
    who = annotation.get("completed_by")
    who = who.get("email") or who.get("id") if isinstance(who, dict) else who
    return None if who in (None, "") else str(who)


def _id(source: Source, line: int, task: dict[str, Any]) -> Any:
    if (key := source.options.id_column) is None:
        return task.get("id")
    if key not in task["data"] and key != "id":
        raise source.error(line, f'this task has no {key!r} in its "data", which --id-column names.')
    return task["data"].get(key, task.get("id"))


def _fields(task: dict[str, Any], text_key: str, regions: list[dict[str, Any]]) -> dict[str, Any]:
    """`regions` show what the project calls its control and its text."""
    fields = {key: value for key, value in task["data"].items() if key != text_key}
    fields |= {} if text_key == "text" else {_TEXT_KEY: text_key}
    usual = _usual_names(text_key)
    names = {key: regions[0].get(key, name) for key, name in usual.items()} if regions else usual
    if names != usual and (names["to_name"] == text_key or str(names["to_name"]) not in task["data"]):
        fields[_RESULT_NAMES] = names
    return fields | ({_TASK_META: task["meta"]} if task.get("meta") else {})


def _usual_names(text_key: str) -> dict[str, Any]:
    return {"from_name": "label", "to_name": text_key}


def _regions(task: dict[str, Any]) -> list[dict[str, Any]]:
    """The results that mark entities, in all of its annotations and predictions."""
    lists: list[Any] = [annotations_of(task), task.get("predictions")]
    answers = [each for own in lists if are_objects(own) for each in own]
    return [x for each in answers if are_objects(each.get("result")) for x in each["result"] if _is_span(x)]


def _data(document: Document) -> dict[str, Any]:
    """The text comes first."""
    key = document.fields.get(_TEXT_KEY)
    key = key if isinstance(key, str) else "text"
    rest = {name: value for name, value in document.fields.items() if name not in (key, *_OUTSIDE_DATA)}
    return {key: document.text} | rest


def _shown_key(*tasks: dict[str, Any]) -> str | None:
    """The key of the text, if some result of these tasks names it or has its words there."""
    for task in filter(None, tasks):
        texts = {key: value for key, value in task["data"].items() if isinstance(value, str)}
        spans = _regions(task)
        if named := [key for each in spans if (key := str(each.get("to_name"))) in texts]:
            return "text" if "text" in named else named[0]
        for each in spans:
            match each.get("value"):
                case {"start": int(start), "end": int(end), "text": str(words)}:
                    if len(keys := [key for key, text in texts.items() if text[start:end] == words]) == 1:
                        return str(keys[0])
    return None


def _text_key(source: Source, line: int, data: dict[str, Any], shown: str | None) -> str:
    texts, options = [key for key, value in data.items() if isinstance(value, str)], source.options
    guesses = [*(options.columns or ())[:1], shown, "text", texts[0] if len(texts) == 1 else None]
    names = [options.text_column] if options.text_column else guesses
    if (key := next((name for name in names if name in texts), None)) is None:
        problem = f'this task has no "{options.text_column or "text"}" in its "data". Name the key of the text with'
        option = "--columns" if options.needs_labels else "--text-column"
        raise source.error(line, f"{problem} {option}. Choose from: {', '.join(texts[:20])}.")
    return key


def _spans_in(source: Source, line: int, data: dict[str, Any], key: str, results: list[Any]) -> list[dict[str, Any]]:
    """The results that mark a part of the text under this key."""
    spans, others = list(filter(_is_span, results)), [name for name in data if name != key]
    if spans and _ADDRESS.fullmatch(data[key]) and not any(map(_states_text, results)):
        raise source.error(line, "this task has the address of its text, and not the text. Put that in its place.")
    if elsewhere := [each["to_name"] for each in spans if each.get("to_name") in others]:
        remedy = f"only those of {key!r} are read, unless --columns names another"
        source.repair(line, "a task has entities in several texts", remedy, elsewhere[0])
    return [each for each in spans if each.get("to_name") not in others]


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


def _result(text: str, names: dict[str, Any], mention: Mention, number: int) -> dict[str, Any]:
    start, end = mention.start, mention.end
    return {
        "id": f"e{number}",
        **names,
        "type": "labels",
        "value": {"start": start, "end": end, "text": text[start:end], "labels": [mention.type]},
    } | ({} if mention.confidence is None else {"score": mention.confidence})
