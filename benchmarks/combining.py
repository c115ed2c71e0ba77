"""`voteens combine` over other people's outputs, with no option but what aligns them. A Markdown table.

python benchmarks/combining.py [--test]

Scores are cross-validated. With --test, the models that were tuned on a dev set also vote on its test set.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measuring import VOTEENS, corpora, gain, measure
from no_gold import data_sets

import voteens
from voteens import Results

TAGGERS = ("spacy", "bert", "distilbert")


def validated_row(name: str, results: Results) -> list[str]:
    systems = results.systems
    [span_vote] = (name for name, each in systems.items() if each.settings.get("encoding") == "span")
    shown = results.best_classifier, "majority", span_vote, "stacker"
    [gap] = (each for each in results.comparisons if each.against == results.best_classifier)
    return [name, *(f"{systems[each].cross_validated.f1:.2f}" for each in shown), results.selected, gain(gap)]


def test_row(name: str, run: voteens.Run) -> list[str]:
    """The best output is the best on dev, with the types that it was mapped to there."""
    folder, best = corpora() / "off-the-shelf" / name / "test", run.results.best_classifier
    voted = run.folder.with_suffix(".jsonl")
    measure(*VOTEENS, "vote", run.folder, *(folder / f"{each}.jsonl" for each in TAGGERS), "--output", voted)
    mapped = [f"{best}:{own}={kind}" for own, kind in run.results.mapping.get(best, {}).items()]
    outputs = {"vote": voted, best: folder / f"{best}.jsonl"}
    standings = voteens.compare(folder / "gold.jsonl", outputs, map=mapped, on_notice=lambda _: None)
    [gap], scores = standings.comparisons, standings.scores
    of_vote = f"{scores['vote'].f1:.2f} {run.results.selected}"
    return [f"{name}, test", f"{scores[best].f1:.2f}", "", "", "", of_vote, gain(gap, of="vote")]


def rows(scratch: Path, *, test: bool) -> Iterator[list[str]]:
    for name, gold, outputs, align in data_sets():
        yield validated_row(name, voteens.combine(gold, outputs, scratch / name, align=align).results)
    for name in ("ewt", "wnut"):
        folder = corpora() / "off-the-shelf" / name / "dev"
        run = voteens.combine(folder / "gold.jsonl", [folder / f"{each}.jsonl" for each in TAGGERS], scratch / name)
        yield validated_row(f"{name}, dev", run.results)
        if test:
            yield test_row(name, run)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true")
    print("| Data | Best output | Majority | Span vote | Stacker | Selected | Its gain over the best (95% interval) |")
    with tempfile.TemporaryDirectory() as folder:
        for cells in rows(Path(folder), test=parser.parse_args().test):
            print(f"| {' | '.join(cells)} |", flush=True)
