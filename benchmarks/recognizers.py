"""Three ready-made taggers as live members: the model's F1 on raw test text, and what tagging costs on top of them.

python benchmarks/recognizers.py [ewt] [wnut]
"""

import sys
import tempfile
import time
from pathlib import Path

import attrs
from measuring import VOTEENS, corpora, measure

import voteens
from voteens_hf import HuggingFace
from voteens_spacy import Spacy

TAGGERS = {"spacy": (Spacy, ["en_core_web_sm"]), "hf": (HuggingFace, ["dslim/bert-base-NER", "dslim/distilbert-NER"])}
NAMED = [f"{plugin}:{model}" for plugin, (_, models) in TAGGERS.items() for model in models]
ROUNDS, TEXTS_A_ROUND = 3, 200


def run_recipe(corpus: Path, folder: Path) -> voteens.Run:
    named = [f"--recognizer={each}" for each in NAMED]
    splits = "--train", corpus / "dev/gold.jsonl", "--test", corpus / "test/gold.jsonl"
    measure(*VOTEENS, "init", folder / "recipe.toml", *splits, *named)
    return voteens.run(folder / "recipe.toml", folder / "run", jobs=1)


def report_scores(run: voteens.Run) -> None:
    results, gold = run.results, run.gold["test"]
    documents = {
        name: attrs.evolve(gold, entities=run.predictions["test"][name]).documents()
        for name in dict.fromkeys([results.selected, *results.costs])
    }
    standings = voteens.compare(gold, documents)
    for name, score in standings.scores.items():
        low, high = standings.intervals[name]
        validated = results.systems[name].cross_validated.f1
        print(f"  {name}: test {score.f1:.2f} ({low:.2f} to {high:.2f}), cross-validated {validated:.2f}")
    for gap in standings.comparisons:
        if results.selected in (gap.system, gap.against):
            print(f"  {gap.system} less {gap.against}: {gap.difference:+.2f} ({gap.low:+.2f} to {gap.high:+.2f})")


def report_speed(run: voteens.Run) -> None:
    """The two take turns on the same texts, which neither has been given before."""
    texts = [document.text for document in run.gold["test"].documents()]
    model, alone = voteens.load(run.folder), [cls(name).load() for cls, names in TAGGERS.values() for name in names]
    work = {
        "model": lambda batch: list(model.tag_documents(batch)),
        "taggers": lambda batch: [list(recognize(batch)) for recognize in alone],
    }
    seconds = dict.fromkeys(work, 0.0)
    for function in work.values():
        function(texts[-20:])
    for start in range(0, ROUNDS * TEXTS_A_ROUND, TEXTS_A_ROUND):
        for name, function in work.items():
            started = time.process_time()
            function(texts[start : start + TEXTS_A_ROUND])
            seconds[name] += time.process_time() - started
    kept = [name for name, cost in run.results.costs.items() if cost.is_in_model]
    print(f"  tagging takes {seconds['model'] / seconds['taggers']:.3f} of the taggers' own CPU time, with {kept}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["ewt", "wnut"]:
        with tempfile.TemporaryDirectory() as scratch:
            finished = run_recipe(corpora() / "off-the-shelf" / name, Path(scratch))
            print(f"{name}: {finished.results.selected} is selected")
            report_scores(finished)
            report_speed(finished)
