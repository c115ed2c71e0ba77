"""`voteens tag`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import attrs
import typer

from voteens.base.errors import VoteensError
from voteens.base.json_records import json_line
from voteens.cli.destination import Destination
from voteens.cli.options import SchedulerOption
from voteens.cli.streams import ConfidenceOption, OutputOption
from voteens.cli.terminal import tell, warn
from voteens.corpus.documents import Document
from voteens.corpus.sentences import Sentence
from voteens.formats.reading import Reader
from voteens.interfaces.source import ReadOptions, extension_of
from voteens.interfaces.target import OperatingPoint, Target
from voteens.models.model import Model
from voteens.plugins.bundled import BUNDLED
from voteens.work.fingerprint import digest, source_digest
from voteens.work.jobs import serialise

_UNLABELLED = ReadOptions(needs_labels=False)
_COLUMN_HELP = "Write the input's table again, with the entities in this column."
_SHOW: dict[str, Callable[[Any], Any]] = {
    "cell": lambda answer: answer.to_dict()["entities"],
    "line": lambda answer: json_line(answer.to_dict()),
    "itself": lambda answer: answer,
}


def tag(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.voteens file, or its run folder.")],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Files, folders or globs. Default: standard input.")
    ] = None,
    to: Annotated[
        str | None, typer.Option("--to", metavar="NAME", help="The format. Default: spans for documents, else jsonl.")
    ] = None,
    min_confidence: ConfidenceOption = 0.0,
    output: OutputOption = None,
    output_column: Annotated[str | None, typer.Option(metavar="NAME", help=_COLUMN_HELP)] = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Worker processes. Default: none.")] = None,
    scheduler: SchedulerOption = None,
    reading: ReadOptions = _UNLABELLED,
    *,
    target: Target,
) -> None:
    """Find the entities in new text."""
    from voteens.models.engine import Engine

    engine, files = Engine.load(model), files or [Path("-")]
    if point := engine.operating_point(**target):
        tell(str(point))
    engine.tag((), min_confidence, point)  # It refuses now what it would refuse of every batch.
    is_typed = Path("-") in files and sys.stdin.isatty()
    reading = attrs.evolve(reading, task=engine.task, whole_files=engine.reads_whole_files and not is_typed)
    reader = Reader(reading, engine.registry)
    kind = to.lower() if to else extension_of(output)
    is_table = output_column or kind == "parquet" or (reading.text_column and kind in ("csv", "tsv"))
    if output_column and to and kind not in ("csv", "jsonl", "parquet"):
        raise VoteensError(f"--output-column writes the input's own table, and not {to}. Leave out one of the two.")
    destination = Destination.open("spans" if is_table else to or "jsonl", output, engine.registry, task=engine.task)
    documents = reader.documents(files)
    first = [] if is_table else list(islice(documents, 1))
    if first and not (to or _is_sentence(first[0])):
        destination = Destination.open("spans", output, engine.registry, task=engine.task)
    # Workers write what needs nothing from the rest of the output, so that this process can keep many busy.
    is_alike = first and _is_sentence(first[0]) and files[0] in (Path(first[0].file), Path("-")) and not files[1:]
    is_by_line = destination.format == "spans" or (destination.format == "jsonl" and is_alike)
    form = "cell" if is_table else "line" if is_by_line else "itself"
    function = partial(_answers, least=min_confidence, point=point, form=form, as_documents=destination.takes_documents)
    try:
        with tagging(Model(engine), function, output, jobs, scheduler) as through:

            def shown(given: Iterable[Document]) -> Iterator[Any]:
                for each in through(given, 1 if is_typed else None):
                    yield _SHOW[form](destination.noted(each)) if isinstance(each, Document | Sentence) else each

            if is_table:
                destination.write_pieces(reader.with_column(files, output_column or "entities", shown, kind))
            else:
                (destination.write_pieces if is_by_line else destination.write)(shown(chain(first, documents)))
    finally:
        warn(reader.notices())


@contextmanager
def tagging(
    model: Model, function: Callable[..., Any], output: Path | None, jobs: int | None, scheduler: str | None
) -> Iterator[Callable[..., Iterator[Any]]]:
    """Plugins' commands have it too, as `Console.tagging`, which describes it."""
    engine, task = model._engine, partial(function, model)
    if not (feeders := list(engine.registry.of_kind("feeder").values())):
        if jobs is not None or scheduler is not None:
            raise VoteensError(engine.registry.why_missing("feeder", *BUNDLED["feeder"]))
        yield lambda *given: chain.from_iterable(map(task, engine.batches(*given)))
        return
    needs = {getattr(function, "func", function).__module__: "this command", **engine.modules}
    code = {source_digest(module.partition(".")[0]) for module in ("voteens", *needs)}
    fingerprint = digest(Path(engine.origin).read_bytes(), engine.fingerprints, serialise(function), code)
    with feeders[0].value(output, jobs, scheduler).open(task, fingerprint, needs, tell) as feed:
        yield lambda *given: feed(engine.batches(*given))


def _answers(
    model: Model, batch: list[Document], *, least: float, point: OperatingPoint | None, form: str, as_documents: bool
) -> Iterator[Any]:
    """Each as it is shown or, if a member gave no answer for it, as it is."""
    for tagged in model._engine.tag(batch, least, point):
        for each in tagged.sentences() if _is_sentence(batch[0]) and not as_documents else tagged.documents():
            yield each if each.abstains or each.unanswered_by else _SHOW[form](each)


def _is_sentence(document: Document) -> bool:
    """Whether sentences are the natural view: the input was tokens, or lines of text."""
    return bool(document.tokenized or document.is_line)
