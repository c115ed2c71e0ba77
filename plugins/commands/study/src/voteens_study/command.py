"""`voteens study`."""

from pathlib import Path
from typing import Any

import attrs

from voteens import Console, VoteensError
from voteens_study.running import PAGE_FILE, study
from voteens_study.tables import tables_of


def _option(metavar: str, help: str) -> dict[str, Any]:
    return {"kw_only": True, "metadata": {"metavar": metavar, "help": help}}


_VARY = "A setting of a named variant. Repeat it for more settings and variants. NAME:leave_out=MEMBER drops a member."


@attrs.frozen
class Study:
    """Run an experiment over seeds, shares of the training data and variants, and compare them."""

    experiment: Path = attrs.field(metadata={"help": "The experiment file."})
    output: Path = attrs.field(**_option("DIR", "The study's folder. Name it again to resume."))
    seeds: int = attrs.field(default=3, **_option("N", "Run with each seed from 0 to N - 1."))
    sizes: str | None = attrs.field(default=None, **_option("SHARES", "Of the training data, such as 0.25,0.5,1."))
    vary: list[str] = attrs.field(factory=list, **_option("NAME:KEY=VALUE", _VARY))
    set_: list[str] = attrs.field(factory=list, **_option("KEY=VALUE", "Override a key in every run."))
    jobs: int | None = attrs.field(default=None, **_option("N", "Worker processes. Default: one for each core."))
    scheduler: str | None = attrs.field(default=None, **_option("ADDRESS", "Work on this cluster, as `run` does."))
    cache: Path | None = attrs.field(default=None, **_option("DIR", "Where fitted members are kept."))

    def run(self, console: Console) -> None:
        outcomes = study(
            self.experiment,
            self.output,
            seeds=self.seeds,
            sizes=() if self.sizes is None else _parse_sizes(self.sizes),
            variants=_parse_variants(self.vary),
            overrides=self.set_,
            jobs=self.jobs,
            scheduler=self.scheduler,
            cache=self.cache,
            on_notice=console.warn,
            on_progress=console.progress,
        )
        for table in tables_of(outcomes):
            console.say(table.title)
            console.table(table.header, table.rows)
            console.say(f"{table.note}\n")
        console.say(f"The charts are in {self.output / PAGE_FILE}, beside runs.csv and the tables.")


def _parse_sizes(typed: str) -> list[float]:
    try:
        return [float(size) for size in typed.split(",")]
    except ValueError:
        raise VoteensError(f"--sizes {typed}: write shares with commas between them, such as 0.25,0.5,1") from None


def _parse_variants(typed: list[str]) -> dict[str, list[str]]:
    variants: dict[str, list[str]] = {}
    for each in typed:
        name, _, assignment = each.partition(":")
        if "=" not in assignment:
            raise VoteensError(
                f"--vary {each}: write NAME:KEY=VALUE, such as --vary annealing:ensembles.0.optimizer=sa"
            )
        variants.setdefault(name.strip(), []).append(assignment)
    return variants
