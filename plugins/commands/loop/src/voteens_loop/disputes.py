"""`review` of a run with no gold labels: the records on which its outputs differ, and their adjudication."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import attrs

import voteens
from voteens import Document, Mention, Notice, ReadOptions, Run, VoteensError
from voteens_loop.runs import Notify

_DISPUTES, _GOLD_RECORDS, _ADJUDICATED = "disputes.jsonl", "gold-records.jsonl", "adjudicated.jsonl"
_EXTENSIONS = dict.fromkeys(("spans", "doccano", "prodigy"), "jsonl") | {"jsonl": "jsonl", "label-studio": "json"}
_MOST_NAMED = 5
_MOST_EMPTIED = 5


@attrs.frozen
class Dispute:
    """A record of the combined text on which the outputs differ."""

    record: int
    """The record's number in the combined file, from 0."""
    doubt: float
    """The support for its entities that were rejected, and the lack of it for those that were kept, summed."""
    document: Document = attrs.field(repr=False)
    """The record with the entities that the vote gave it."""
    disputes: tuple[dict[str, Any], ...]
    """Each entity in question, with whether it was `kept`, its `support`, and who was `for` and `against` it."""

    @property
    def advice(self) -> str:
        """Who said what."""
        return " ".join(
            f"“{each['text']}” as {each['type']}, {'kept' if each['kept'] else 'left out'}: "
            f"for {_listed(each['for'])}; against {_listed(each['against'])}."
            for each in self.disputes
        )

    def to_dict(self) -> dict[str, Any]:
        """A record of the `spans` format, with more keys."""
        own = {"record": self.record, "doubt": self.doubt, "advice": self.advice, "disputes": list(self.disputes)}
        return attrs.evolve(self.document, fields={}).to_dict() | own


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")


def combined_file(run: Run) -> Path:
    return next((x for x in [run.folder / "combined.conll"] if x.exists()), run.folder / "combined.jsonl")


def _combined(run: Run) -> list[Document]:
    options = ReadOptions(task=run.results.task)
    return list(voteens.read_documents(combined_file(run), options, on_notice=lambda _: None))


def _stored(run: Run, name: str) -> list[Any]:
    """The JSON values in a file of the run, one to a line."""
    try:
        return [json.loads(line) for line in (run.folder / name).read_bytes().splitlines()]
    except FileNotFoundError:
        raise VoteensError(f"{run.folder}: this run has no gold labels, and kept no disputes. Combine again.") from None
    except (OSError, ValueError):
        raise VoteensError(f"{run.folder / name}: this is no longer as the run wrote it. Combine again.") from None


def disputes_of(run: Run, top: int | None, notify: Notify) -> list[Dispute]:
    """Worst first."""
    stored, documents = _stored(run, _DISPUTES)[:top], _combined(run)
    try:
        found = [Dispute(x["record"], x["doubt"], documents[x["record"]], tuple(x["disputes"])) for x in stored]
        is_intact = all(x.document.text[y["start"] : y["end"]] == y["text"] for x in found for y in x.disputes)
    except (LookupError, TypeError):
        is_intact = False
    if not is_intact:
        raise VoteensError(f"{combined_file(run)}: this no longer fits the run's disputes. Combine again.")
    if not found:
        notify(Notice("the outputs contradict one another nowhere.", str(run.folder)))
    return found


def adjudicate(
    run: Run, export: Any, folder: Path, options: ReadOptions, to: str | None, notify: Notify
) -> tuple[tuple[Path, ...], int, list[tuple[int, int]]]:
    """Write the combined text with the export's records as they stand, and those alone as a gold file.

    It gives the files, the number of records matched, and for each that changed, the entities added and removed.
    """
    documents, options = _combined(run), attrs.evolve(options, task=run.results.task, side="gold")
    records = [each for each in voteens.read_documents(export, options, on_notice=notify) if not each.abstains]
    settled, changes = _matched(records, documents, notify), []
    if not settled:
        raise VoteensError(f"no labelled record of the export matches one of {combined_file(run)}.")
    for at, entities in settled.items():
        had, wanted = ({(x.type, x.start, x.end) for x in each} for each in (documents[at].entities, entities))
        changes += [(len(wanted - had), len(had - wanted))] if had != wanted else []
        documents[at] = attrs.evolve(documents[at], entities=entities, abstains=False, unanswered_by=())
    if len(changes) > _MOST_EMPTIED and not any(settled.values()):
        raise VoteensError(
            f"the export has no entity at all, and would empty {len(changes):,} records. Export its labels."
        )
    earlier = _stored(run, _GOLD_RECORDS) if (run.folder / _GOLD_RECORDS).exists() else []
    gold = [_as_gold(documents[at]) for at in sorted({*settled, *earlier})]
    usual, name = "jsonl" if documents[0].tokenized else "spans", combined_file(run).name
    if to is None and name.endswith(".conll") and not any(_nest(each) for each in settled.values()):
        to = "conll"
    files = folder / f"combined.{_EXTENSIONS.get(to or usual, to)}", folder / _ADJUDICATED
    voteens.make_folder(folder)
    voteens.write_corpus(documents, files[0], to or usual, task=run.results.task)
    voteens.write_corpus(gold, files[1], usual, task=run.results.task)
    return files, len(settled), changes


def _as_gold(document: Document) -> Document:
    """The field tells `combine` that these records are no fair sample, on which a vote could be scored."""
    fields = {**document.fields, "adjudicated": True}
    return attrs.evolve(
        document, fields=fields, tokenized=document.tokenized and attrs.evolve(document.tokenized, fields=fields)
    )


def _nest(entities: Sequence[Mention]) -> bool:
    return any(first.end > second.start for first, second in pairwise(entities))


def _matched(
    records: Sequence[Document], documents: Sequence[Document], notify: Notify
) -> dict[int, tuple[Mention, ...]]:
    """Each record's entities, by its place among the documents. One that does not say which copy it is settles all."""
    by_text = defaultdict[str, list[int]](list)
    for at, each in enumerate(documents):
        by_text[_unspaced(each.text)].append(at)
    settled: dict[int, tuple[Mention, ...]] = {}
    lost = []
    for record in records:
        place, copies = f"{record.file}:{record.line}", by_text.get(_unspaced(record.text), [])
        if not copies and "record" in record.fields and "advice" in record.fields:
            raise VoteensError(
                f"{place}: this text is not as `review` wrote it for this run. Put it back, or remove it."
            )
        lost += [] if copies else [place]
        copies = [at for at in copies if str(at) == str(record.fields.get("record"))] or copies
        for at in [at for at in copies if record.id is not None and documents[at].id == record.id] or copies:
            if settled.setdefault(at, entities := _moved(record, documents[at].text)) != entities:
                raise VoteensError(f"{place}: this record is also further up, with other labels. Keep only one.")
    if lost and settled:
        notify(Notice(f"{len(lost):,} records, the first here, are no text of the run, and are left out.", lost[0]))
    return settled


def _moved(record: Document, text: str) -> tuple[Mention, ...]:
    """Its entities in the same text, however that is spaced."""
    letters, found = [at for at, each in enumerate(text) if not each.isspace()], set()
    for each in record.entities:
        start, end = len(_unspaced(record.text[: each.start])), len(_unspaced(record.text[: each.end]))
        if start < end:
            found.add((letters[start], -letters[end - 1] - 1, each.type))
    return tuple(Mention(kind, start, -end, text[start:-end]) for start, end, kind in sorted(found))


def _unspaced(text: str) -> str:
    return "".join(text.split())
