"""The recipe on forms, beside one plain CRF; and what each part of the feature set `document` adds.

python benchmarks/forms.py recipe [--on dev|test] [--output DIR]
python benchmarks/forms.py crf [--on dev|test]
python benchmarks/forms.py parts

The forms are MEDDOCAN's brat folders, and scores are by characters. `parts` cross-validates the recipe's last member on
the training documents of each corpus, and never reads a test set.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import numpy as np
import pycrfsuite
import regex
from measuring import VOTEENS, corpora, gain, measure_run

import voteens
from voteens import Document, Language, Mention
from voteens.corpus.masking import masked
from voteens.corpus.scoring import score
from voteens.experiment.dataset import load_dataset
from voteens.experiment.loading import load_experiment
from voteens.models.fit import MAIN_OUTPUT, Fit
from voteens.plugins.registry import Registry
from voteens_document import Part

FOLDS = 3
PLAIN_TOKEN = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{L}+|\d+|[^\s\ufeff]")


def meddocan(split: str) -> Path:
    return corpora() / "SPACCC_MEDDOCAN" / "corpus" / split / "brat"


def write_experiment(path: Path, **splits: object) -> Path:
    options = [f"--{split}={value}" for split, value in splits.items()]
    subprocess.run([*VOTEENS, "init", path, "--force", *options], check=True, stdout=subprocess.DEVNULL)
    return path


def f1_by_characters(gold: list[Document], found: list[Document]) -> float:
    wanted, given = (
        {(at, m.type, m.start, m.end) for at, each in enumerate(side) for m in each.entities} for side in (gold, found)
    )
    return 200 * len(wanted & given) / (len(wanted) + len(given))


def run_recipe(on: str, folder: Path) -> None:
    splits = {"train": meddocan("train"), "dev": meddocan("dev")} | ({"test": meddocan("test")} if on == "test" else {})
    cost = measure_run(write_experiment(folder / "meddocan.toml", **splits), folder, 1)
    results = voteens.open_run(folder / "run").results
    print(f"{cost}; {results.selected} is selected")
    for name in dict.fromkeys((results.selected, results.best_classifier, "majority")):
        system = results.systems[name]
        tested = f", {system.test.f1:.2f} on test" if on == "test" else ""
        print(f"{name}: {system.cross_validated.f1:.2f} cross-validated{tested}")
    print(*(f"gain over {each.against}: {gain(each)}" for each in results.comparisons), sep="\n")
    print(
        *(f"the cutting cannot express {each.inexpressible:.2f}% of {name}" for name, each in results.data.items()),
        sep="\n",
    )
    gold, model = list(voteens.read_documents(meddocan(on))), voteens.load(folder / "run")
    start = time.process_time()
    found = list(model.tag_documents(each.text for each in gold))
    speed = results.data[on].tokens / (time.process_time() - start)
    print(
        f"the model on the raw text of {on}: {f1_by_characters(gold, found):.2f}, at {speed:,.0f} tokens a CPU second"
    )


def plain_lines(text: str) -> Iterator[tuple[list[tuple[int, int]], list[list[str]]]]:
    """Each line's tokens, and their features."""
    for line in regex.finditer(".+", text):
        places = [token.span() for token in PLAIN_TOKEN.finditer(text, *line.span())]
        words = [text[start:end] for start, end in places]
        lower = ["", "", *map(str.lower, words), "", ""]
        shapes = [
            "",
            "",
            *(regex.sub(r"\d", "9", regex.sub(r"\p{Ll}+", "x", regex.sub(r"\p{Lu}+", "X", w))) for w in words),
            "",
            "",
        ]
        features, field = [], ""
        for at, (start, end) in enumerate(places):
            word = lower[at + 2]
            own = [
                f"field={field}",
                f"first={lower[2]}",
                f"spaces={text[start - 1 : start] == ' '}{text[end : end + 1] == ' '}",
            ]
            own += [
                f"{name}{step}={values[at + step]}"
                for name, values in (("w", lower), ("s", shapes))
                for step in range(5)
            ]
            features.append(own + [affix for size in (2, 3, 4) for affix in (f"p={word[:size]}", f"e={word[-size:]}")])
            field = lower[at + 1] if word == ":" else field
        if places:
            yield places, features


def run_crf(on: str, folder: Path) -> None:
    trainer, start = pycrfsuite.Trainer("pa", {"max_iterations": 8}, verbose=False), time.process_time()
    for document in voteens.read_documents(meddocan("train")):
        labels = {
            at: f"{'I' if at > m.start else 'B'}-{m.type}" for m in document.entities for at in range(m.start, m.end)
        }
        for places, features in plain_lines(document.text):
            trainer.append(features, [labels.get(first, "O") for first, _ in places])
    trainer.train(str(folder / "crf"))
    seconds, tagger = time.process_time() - start, pycrfsuite.Tagger()
    tagger.open(str(folder / "crf"))
    gold, found = list(voteens.read_documents(meddocan(on))), []
    for document in gold:
        entities: list[Mention] = []
        for places, features in plain_lines(document.text):
            labels = tagger.tag(features)
            for (first, last), before, label in zip(places, ["O", *labels], labels, strict=False):
                if label != "O":
                    goes_on = label[0] == "I" and before[2:] == label[2:]
                    entities.append(Mention(label[2:], entities.pop().start if goes_on else first, last))
        found.append(Document(document.text, tuple(entities)))
    print(f"one CRF on {on}: {f1_by_characters(gold, found):.2f}, trained in {seconds:.0f} CPU s")


def ewt_documents(path: Path) -> Path:
    """UNER English-EWT's dev set as its own documents, with a sentence on each line."""
    lines, documents = voteens.read_documents(corpora() / "off-the-shelf/ewt/dev/gold.jsonl"), []
    for row in (corpora() / "UNER_English-EWT/en_ewt-ud-dev.iob2").read_text(encoding="utf-8").split("\n"):
        if row.startswith("# newdoc"):
            documents.append(Document(""))
        elif row.startswith("# text = "):
            line, last = next(lines), documents.pop()
            moved = (Mention(m.type, m.start + len(last.text), m.end + len(last.text)) for m in line.entities)
            documents.append(Document(f"{last.text}{line.text}\n", (*last.entities, *moved)))
    voteens.write_corpus(documents, path, "spans")
    return path


def compare_parts(folder: Path) -> None:
    parts, registry = get_args(Part), Registry.discover()
    choices = {"no part": False, "all": {}} | {
        f"all but {part}": {"use": [p for p in parts if p != part]} for part in parts
    }
    sources = {
        "MEDDOCAN": meddocan("train"),
        "BC5CDR": corpora() / "rules/dev/gold.jsonl",
        "UNER English-EWT": ewt_documents(folder / "ewt.jsonl"),
    }
    for name, source in sources.items():
        path = write_experiment(folder / "parts.toml", train=source, dev=0)
        corpus = load_dataset(load_experiment(path), registry).splits["train"]
        folds = [corpus.text.documents % FOLDS == fold for fold in range(FOLDS)]
        pairs = [[corpus.select(np.flatnonzero(side)) for side in (~held, held)] for held in folds]
        texts = [[masked(each.text) for each in pair] for pair in pairs]
        for choice, setting in choices.items():
            member, scores = load_experiment(path, {"features.document": setting}, registry).members[-1], []
            for (rest, held), (seen, new) in zip(pairs, texts, strict=True):
                fit = Fit.train(member, seen, rest.entities.outermost(), Language(), np.random.default_rng(0), None)
                scores.append(score(held.entities, fit.outputs(new)[MAIN_OUTPUT]).f1)
            print(f"{name}, {choice}: {np.mean(scores):.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("recipe", "crf", "parts"))
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    parser.add_argument("--output", type=Path, help="where to keep the experiment and its run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.output or Path(scratch)
        if arguments.what == "parts":
            compare_parts(folder)
        else:
            {"recipe": run_recipe, "crf": run_crf}[arguments.what](arguments.on, folder)


if __name__ == "__main__":
    main()
