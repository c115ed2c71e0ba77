"""Tasks as the full JSON export has them, from that, from a storage's file of one annotation, or from JSON-MIN."""

from collections.abc import Iterator
from typing import Any

from voteens import Source

SHAPE = '{"data": {"text": "Mira left."}, "annotations": [{"result": [...]}]}'
_MINIMAL_NOTES = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def read_tasks(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each task once, with its line. In text to be tagged, a task comes as soon as it is first seen."""
    by_id: dict[str, dict[str, Any]] = {}
    waiting = []
    for line, record in source.records():
        if not (task := task_of(record)):
            raise source.error(line, f'this task has no "data". A task is like {SHAPE}')
        key, is_one_annotation = repr(task.get("id")), task is not record and task["id"] is not None
        first = by_id.get(key) if is_one_annotation else None
        if first and first["data"] == task["data"] and _are_different(first["annotations"], task["annotations"]):
            first["annotations"] += task["annotations"]
            continue
        if source.options.needs_labels:
            waiting.append((line, task))
        else:
            by_id.clear()  # The rows of a task follow one another.
            yield line, task
        by_id[key] = task if is_one_annotation else {}
    yield from waiting


def _are_different(earlier: list[dict[str, Any]], later: list[dict[str, Any]]) -> bool:
    """Rows that repeat the id of an annotation come from several projects, whose ids may clash."""
    return not any(each.get("id") is not None and each["id"] == other.get("id") for each in later for other in earlier)


def task_of(record: Any) -> dict[str, Any]:
    """Empty if the record is no task."""
    match record:
        case {"data": dict()} if "text" not in record or record.keys() & {"annotations", "completions", "predictions"}:
            task: dict[str, Any] = record
            return task
        case {"task": {"data": dict()} as inner, "result": list()}:
            return {"id": inner.get("id"), "data": inner["data"], "meta": inner.get("meta"), "annotations": [record]}
        case {"annotator": _, "id": _} | {"annotation_id": _, "id": _} if _is_minimal(record):
            # A task with no entity has no key for them.
            results = [{"from_name": key, "value": each} for key, x in record.items() if _are_regions(x) for each in x]
            data = {key: x for key, x in record.items() if key not in _MINIMAL_NOTES and not _are_regions(x)}
            is_annotated = results or record.get("annotation_id", record.get("annotator")) not in (None, "")
            annotation = {"id": record.get("annotation_id"), "result": results, "completed_by": record.get("annotator")}
            return {"id": record["id"], "data": data, "annotations": [annotation] if is_annotated else []}
    return {}


def annotations_of(task: dict[str, Any]) -> Any:
    return task.get("annotations", task.get("completions"))


def are_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _is_minimal(record: dict[str, Any]) -> bool:
    lists = [value for value in record.values() if isinstance(value, list)]
    return any(map(_are_regions, lists)) or (
        "annotation_id" in record and all(x and isinstance(x[0], str) for x in lists)
    )


def _are_regions(value: Any) -> bool:
    return bool(value) and are_objects(value) and all("labels" in each for each in value)
