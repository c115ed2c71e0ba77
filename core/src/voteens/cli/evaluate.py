"""`voteens evaluate`."""

from pathlib import Path
from typing import Annotated

import attrs
import typer

from voteens.base.errors import VoteensError
from voteens.base.files import write_output
from voteens.cli import options
from voteens.cli.scores import say_score
from voteens.cli.streams import ConfidenceOption, write_stream
from voteens.cli.terminal import say, say_table, tell, warn
from voteens.corpus.type_map import parse_type_maps
from voteens.formats.outputs import read_gold
from voteens.interfaces.source import DEFAULT_OPTIONS, ReadOptions
from voteens.interfaces.target import Target


def evaluate(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.voteens file, or its run folder.")],
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="Labelled text that the model was not trained on.")],
    as_json: options.JsonOption = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page with the errors, such as report.html.")
    ] = None,
    errors: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write each error, as JSON lines.")] = None,
    min_confidence: ConfidenceOption = 0.0,
    renames: Annotated[
        list[str] | None, typer.Option("--map", metavar="FROM=TO", help="Rename a type of the model. O drops it.")
    ] = None,
    reading: ReadOptions = DEFAULT_OPTIONS,
    *,
    target: Target,
) -> None:
    """Tag a labelled file with a saved model, and score it with an interval."""
    from voteens.models.engine import Engine
    from voteens.running.model_evaluation import ModelEvaluation

    engine = Engine.load(model)
    if point := engine.operating_point(**target):
        tell(str(point))
    compared = point.match if point else target.get("match") or engine.contents.system.match
    [type_map] = parse_type_maps(renames or (), [engine.contents.system.name]).values()
    page = engine.registry.find("report", "html").value() if report else None
    explainer = engine.registry.find("command", "explain").value if errors else None
    for option, path in (("--report", report), ("--errors", errors)):
        if path and (path.is_dir() or not path.parent.is_dir()):
            raise VoteensError(f"{path}: {option} takes a file's name, in a folder that exists.")
    reading = attrs.evolve(reading, task=engine.task)
    corpus = read_gold(gold, reading, engine.registry, engine.splitter)
    evaluation = ModelEvaluation.of(engine, corpus, type_map, min_confidence, point)
    warn(evaluation.outputs.notices)
    standings = evaluation.outputs.standings(compared)
    name = evaluation.name
    seen = {} if evaluation.seen == 0 else {"seen": evaluation.seen}
    seen |= {"f1_with_seen": evaluation.with_seen.score(name, compared).f1} if evaluation.with_seen else {}
    promises = [attrs.asdict(each) | {"achieved": achieved} for each, achieved in evaluation.promises]
    more = seen | ({"promises": promises} if point else {})
    say_score(standings.scores[name], engine.task, as_json, standings.intervals[name], evaluation.unanswered, **more)
    if promises and not as_json:
        say()
        rows = ([f"{each['measure']} of {each['type'] or 'all'}", each["asked"], each["achieved"]] for each in promises)
        say_table(["request", "promised", "achieved"], rows)
    if overlap := evaluation.overlap(compared):
        (tell if as_json else say)(overlap)
    if report and page:
        write_output(report, bytes(page.render(evaluation.as_run())))
        tell(f"Wrote {report}.")
    if explainer:
        explained = ((each.batch.documents, each.explanations()) for each in evaluation.batches)
        write_stream(explainer.errors(explained, evaluation.is_scored, type_map, compared, min_confidence), errors)
    if evaluation.unanswered:
        raise VoteensError(f"{evaluation.shortfall} Run the same command again once it answers.")
