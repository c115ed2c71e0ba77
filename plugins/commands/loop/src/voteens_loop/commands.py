"""The three commands. Each calls the function of its name, and prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import attrs
import numpy as np

from voteens import Console, Doubt, Notice, ReadOptions, Run, VoteensError

_DOUBTS_IN_REPORT = 12
_RUN = {"help": "A run folder.", "metavar": "RUN"}
_POOL_OPTIONS = ReadOptions(needs_labels=False)
_TO = {"help": "Any format, such as doccano or label-studio. Default: JSON lines.", "metavar": "FORMAT"}


@contextmanager
def _failing_if_unanswered(console: Console) -> Iterator[Callable[[Notice], None]]:
    """Gives what takes the notices. If the model left text unanswered, the command fails once its work is written."""
    from voteens_loop.runs import Unanswered

    unanswered: list[Notice] = []
    yield lambda notice: unanswered.append(notice) if isinstance(notice, Unanswered) else console.warn(notice)
    if unanswered:
        raise VoteensError(str(unanswered[0]))


@attrs.frozen
class Review:
    """List the labelled sentences that are most likely to be wrong or disputed, or merge their corrections."""

    folder: Path = attrs.field(metadata=_RUN)
    top: int | None = attrs.field(
        default=None, kw_only=True, metadata={"help": "List at most N sentences.", "metavar": "N"}
    )
    split: str | None = attrs.field(
        default=None, kw_only=True, metadata={"help": "train, dev or test. Default: all but test.", "metavar": "S"}
    )
    to: str | None = attrs.field(default=None, kw_only=True, metadata=_TO)
    merge: Path | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"help": "Corrected findings, to be merged into a new copy of the corpus.", "metavar": "EXPORT"},
    )
    output: Path | None = attrs.field(
        default=None, kw_only=True, metadata={"help": "Write here. With --merge, a new folder."}
    )
    options: ReadOptions = attrs.field(default=ReadOptions(), kw_only=True, metadata={"help": "How to read EXPORT."})

    def run(self, console: Console) -> None:
        from voteens_loop.exporting import write_findings
        from voteens_loop.merging import merge
        from voteens_loop.reviewing import review
        from voteens_loop.runs import as_run, refuse_corpus_as_output

        run = as_run(self.folder)
        if self.merge is None:
            refuse_corpus_as_output(run, self.output)
            findings = review(run, top=self.top, split=self.split, on_notice=console.warn)
            write_findings(findings, self.to, self.output, run, console)
        elif self.output is None or self.top is not None:
            raise VoteensError("--merge takes no --top, and needs --output, a new folder for the corrected corpus.")
        else:
            merged = merge(
                run, self.merge, self.output, split=self.split, to=self.to, options=self.options, on_notice=console.warn
            )
            console.say(str(merged))

    @staticmethod
    def doubts(run: Run) -> list[Doubt]:
        """The worst fault of each of the first findings, for the run's reports."""
        from voteens_loop.reviewing import review

        if not run.candidates.keys() - {"test"}:
            return []
        findings = review(run, top=_DOUBTS_IN_REPORT, on_notice=lambda _: None)
        # A report shows one sentence for each, which is too little where an entity runs on into the next.
        shown = (f for f in findings if len(f.tokens) == np.diff(run.splits[f.split].text.offsets)[f.sentence])
        return [Doubt(f.split, f.sentence, f.kind, f.faults[0].labelled, f.faults[0].suggested) for f in shown]


@attrs.frozen
class Suggest:
    """Choose the unlabelled sentences that are most worth labelling, and write them pre-annotated."""

    model: Path = attrs.field(metadata={"help": "A run folder, or its model.voteens."})
    pool: Path = attrs.field(metadata={"help": "Unlabelled text: a file, a folder or a glob; - is standard input."})
    tokens: int = attrs.field(
        default=5000, kw_only=True, metadata={"help": "The most tokens to suggest.", "metavar": "N"}
    )
    labelled: list[Path] | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"help": "A corpus whose sentences are skipped too, as the run's are.", "metavar": "FILE"},
    )
    to: str | None = attrs.field(default=None, kw_only=True, metadata=_TO)
    output: Path | None = attrs.field(
        default=None, kw_only=True, metadata={"help": "Write here, not to standard output."}
    )
    options: ReadOptions = attrs.field(default=_POOL_OPTIONS, kw_only=True, metadata={"help": "How to read the text."})

    def run(self, console: Console) -> None:
        from voteens_loop.exporting import check_format, write_suggestions
        from voteens_loop.runs import refuse_corpus_as_output, run_beside
        from voteens_loop.suggesting import suggest

        check_format(self.to)
        run = run_beside(self.model) if self.output or self.to else None
        refuse_corpus_as_output(run, self.output, self.model, self.pool, *(self.labelled or ()))
        with _failing_if_unanswered(console) as notify:
            chosen = suggest(
                self.model,
                self.pool,
                tokens=self.tokens,
                options=self.options,
                labelled=self.labelled or (),
                on_notice=notify,
            )
            write_suggestions(chosen, self.to, self.output, run, console)


@attrs.frozen
class Distil:
    """Have a run's model label raw text, and train one fast student on that and the gold data."""

    folder: Path = attrs.field(metadata=_RUN)
    unlabelled: Path = attrs.field(
        kw_only=True, metadata={"help": "Unlabelled text of the corpus's kind.", "metavar": "FILE"}
    )
    output: Path = attrs.field(
        kw_only=True, metadata={"help": "The student's run folder. Name it again to resume.", "metavar": "DIR"}
    )
    jobs: int | None = attrs.field(
        default=None, kw_only=True, metadata={"help": "Worker processes for training.", "metavar": "N"}
    )
    options: ReadOptions = attrs.field(default=_POOL_OPTIONS, kw_only=True, metadata={"help": "How to read the text."})

    def run(self, console: Console) -> None:
        from voteens_loop.distilling import distil

        with _failing_if_unanswered(console) as notify:
            done = distil(
                self.folder,
                self.unlabelled,
                self.output,
                options=self.options,
                jobs=self.jobs,
                on_notice=notify,
                on_progress=console.progress,
            )
            console.table(
                ["model", "F1" if done.run.results.task == "entities" else "accuracy", "tokens a second", "size, MB"],
                ([name, each.f1, round(each.tokens_a_second), each.size / 1e6] for name, each in done.models.items()),
            )
            console.say("\n" + "\n".join(done.verdict))
            console.say(f"\nResults are in {self.output}")
