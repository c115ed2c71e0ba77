"""`voteens evaluate`."""

from pathlib import Path

import attrs

import voteens
from voteens import Console, ReadOptions, Registry, Target, VoteensError
from voteens_score.printing import say_score


@attrs.frozen
class Evaluate:
    """Tag a labelled file with a saved model, and score it with an interval."""

    model: Path = attrs.field(metadata={"metavar": "MODEL", "help": "A model.voteens file, or its run folder."})
    gold: Path = attrs.field(metadata={"metavar": "GOLD", "help": "Labelled text that the model was not trained on."})
    json_: bool = attrs.field(default=False, kw_only=True, metadata={"help": "Print JSON."})
    report: str | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"metavar": "FILE", "help": "Also write a page with the errors, such as report.html."},
    )
    errors: str | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "FILE", "help": "Also write each error, as JSON lines."}
    )
    min_confidence: float = attrs.field(
        default=0.0, kw_only=True, metadata={"metavar": "0..1", "help": "Drop entities that are less sure than this."}
    )
    map_: list[str] | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "FROM=TO", "help": "Rename a type of the model. O drops it."}
    )
    reading: ReadOptions = attrs.field(default=ReadOptions(), kw_only=True, metadata={"without": ["task"]})
    target: Target = attrs.field(factory=Target, kw_only=True)

    def run(self, console: Console) -> None:
        model, registry = voteens.load(self.model), Registry.discover()
        if point := model.operating_point(**self.target):
            console.tell(str(point))
        report, errors = (Path(each) if each else None for each in (self.report, self.errors))
        page = registry.find("report", "html").value() if report else None
        explainer = registry.find("command", "explain").value if errors else None
        for option, path in (("--report", report), ("--errors", errors)):
            if path and (path.is_dir() or not path.parent.is_dir()):
                raise VoteensError(f"{path}: {option} takes a file's name, in a folder that exists.")
        least = self.min_confidence
        evaluation = voteens.evaluate(
            model, self.gold, self.reading, min_confidence=least, map=self.map_ or (), **self.target
        )
        for notice in evaluation.outputs.notices:
            console.warn(notice)
        compared = point.match if point else self.target.get("match") or evaluation.match
        standings = evaluation.outputs.standings(compared)
        name = evaluation.name
        seen = {} if evaluation.seen == 0 else {"seen": evaluation.seen}
        seen |= {"f1_with_seen": evaluation.with_seen.score(name, compared).f1} if evaluation.with_seen else {}
        promises = [attrs.asdict(each) | {"achieved": achieved} for each, achieved in evaluation.promises]
        more = seen | ({"promises": promises} if point else {})
        say_score(
            console,
            standings.scores[name],
            model.task,
            self.json_,
            standings.intervals[name],
            evaluation.unanswered,
            **more,
        )
        if promises and not self.json_:
            console.say()
            rows = (
                [f"{each['measure']} of {each['type'] or 'all'}", each["asked"], each["achieved"]] for each in promises
            )
            console.table(["request", "promised", "achieved"], rows)
        if overlap := evaluation.overlap(compared):
            (console.tell if self.json_ else console.say)(overlap)
        if report and page:
            voteens.write_output(report, bytes(page.render(evaluation.as_run())))
            console.tell(f"Wrote {report}.")
        if explainer:
            console.write(
                explainer.errors(evaluation.explained(), evaluation.is_scored, evaluation.type_map, compared, least),
                errors,
            )
        if evaluation.unanswered:
            raise VoteensError(f"{evaluation.shortfall} Run the same command again once it answers.")
