"""A study's tables, and how they are written for a spreadsheet, as Markdown and as LaTeX."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise
from statistics import fmean, stdev

import attrs

from voteens_study.estimates import difference, mean_f1
from voteens_study.outcomes import Outcome, Scored

# A spreadsheet takes such a cell for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)

Groups = dict[tuple[str, float], list[Outcome]]


@attrs.frozen
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str


def grouped(outcomes: Sequence[Outcome]) -> Groups:
    """The runs of each variant and size, in the order of their seeds."""
    groups: Groups = {(each.variant, each.size): [] for each in outcomes}
    for each in outcomes:
        groups[each.variant, each.size].append(each)
    return groups


def searches_of(runs: Sequence[Outcome]) -> dict[str, list[Scored]]:
    """Each search's score with every seed, by the name of its ensemble."""
    names = [name for name, system in runs[0].systems.items() if system.objectives]
    return {name: [run.systems[name] for run in runs if name in run.systems] for name in names}


def tables_of(outcomes: Sequence[Outcome]) -> list[Table]:
    groups = grouped(outcomes)
    return [table for table in (_means(groups), _comparisons(groups), _searches(groups)) if table.rows]


def _means(groups: Groups) -> Table:
    rows = []
    for (variant, size), runs in groups.items():
        scores, selected = [run.score for run in runs], Counter(run.selected for run in runs)
        rows.append(
            [
                variant,
                f"{size:g}",
                f"{fmean(run.train_sentences for run in runs):,.0f}",
                f"{fmean(each.precision for each in scores):.2f}",
                f"{fmean(each.recall for each in scores):.2f}",
                f"{mean_f1(scores)}",
                f"{stdev(each.f1 for each in scores):.2f}" if len(runs) > 1 else "",
                ", ".join(f"{name} ({count})" for name, count in selected.most_common()),
            ]
        )
    if (seeds := len(runs)) > 1:
        note = f"Means over {seeds} seeds. The 95% intervals cover the seeds and the luck of the test text."
    else:
        note = "There was one seed, so the 95% intervals cover only the luck of the test text."
    header = ["Variant", "Size", "Sentences", "Precision", "Recall", "F1", "SD of seeds", "Selected"]
    return Table("The selected system on the test set", header, rows, note)


def _comparisons(groups: Groups) -> Table:
    variants, sizes = dict.fromkeys(variant for variant, _ in groups), sorted({size for _, size in groups})
    pairs = [((later, size), (earlier, size)) for size in sizes for earlier, later in combinations(variants, 2)]
    pairs += [((variant, larger), (variant, smaller)) for variant in variants for smaller, larger in pairwise(sizes)]
    rows = []
    for pair in pairs:
        scores, others = ([run.score for run in groups[key]] for key in pair)
        found = difference(scores, others, len(pairs))
        names = [f"{variant} at {size:g}" if len(sizes) > 1 else variant for variant, size in pair]
        verdict = "better" if found.low > 0 else "worse" if found.high < 0 else "not shown"
        rows.append([*names, f"{found:+}", f"{found.p_value:.2g}", verdict])
    note = "Runs are paired by seed and by test text."
    if len(pairs) > 1:
        note += f" The 95% intervals and p-values hold for all {len(pairs)} comparisons at once (Bonferroni)."
    return Table("Paired comparisons", ["Run", "Against", "Difference in F1", "p", "Verdict"], rows, note)


def _searches(groups: Groups) -> Table:
    rows = []
    for (variant, size), runs in groups.items():
        for name, scores in searches_of(runs).items():
            counts = sorted({each.evaluations for each in scores if each.evaluations})
            used = " to ".join(f"{count:,}" for count in dict.fromkeys(counts[:1] + counts[-1:])) or "unknown"
            tuning_f1 = fmean(each.tuning_f1 for each in scores)
            rows.append([variant, f"{size:g}", name, used, f"{tuning_f1:.2f}", f"{mean_f1(scores)}"])
    header = ["Variant", "Size", "Ensemble", "Evaluations", "Tuning F1", "Test F1"]
    note = "Each search, whether it was selected or not. The key tuning.evaluations gives them all the same budget."
    return Table("Searches", header, rows, note)


def runs_csv(outcomes: Sequence[Outcome]) -> bytes:
    return _as_csv(
        _scored_row(run, run.score)
        | {
            "selected": run.selected,
            "best_member": run.best_member,
            "best_member_f1": run.systems[run.best_member].f1,
            "train_sentences": run.train_sentences,
            "train_tokens": run.train_tokens,
            "folder": run.folder,
        }
        for run in outcomes
    )


def systems_csv(outcomes: Sequence[Outcome]) -> bytes:
    return _as_csv({"system": name} | _scored_row(run, each) for run in outcomes for name, each in run.systems.items())


def _scored_row(run: Outcome, score: Scored) -> dict[str, object]:
    figures = {name: getattr(score, name) for name in ("precision", "recall", "f1", "tuning_f1", "evaluations")}
    return {"variant": run.variant, "size": run.size, "seed": run.seed, **figures}


def _as_csv(records: Iterable[dict[str, object]]) -> bytes:
    listed, text = list(records), io.StringIO()
    text.write(",".join(listed[0]) + "\r\n")
    # Text is quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in record.values()]
        for record in listed
    )
    return text.getvalue().encode()


def as_markdown(tables: Sequence[Table]) -> str:
    lines = []
    for table in tables:
        rows = [table.header, ["---"] * len(table.header), *table.rows]
        escaped = ([re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", cell) for cell in row] for row in rows)
        lines += [f"## {table.title}", "", *(f"| {' | '.join(row)} |" for row in escaped), "", table.note, ""]
    return "\n".join(lines)


def as_latex(tables: Sequence[Table]) -> str:
    """They need no package."""
    lines = []
    for table in tables:
        header, *rows = (
            " & ".join(cell.translate(_LATEX_ESCAPES) for cell in row) + r" \\" for row in (table.header, *table.rows)
        )
        lines += [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{f'{table.title}. {table.note}'.translate(_LATEX_ESCAPES)}}}",
            rf"\begin{{tabular}}{{{'l' * len(table.header)}}}",
            *(r"\hline", header, r"\hline", *rows, r"\hline"),
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    return "\n".join(lines)
