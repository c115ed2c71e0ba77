"""What a user might pick instead, on the data and splits of accuracy.py's first seed.

python benchmarks/peers.py crf|spacy [CORPUS]... [--python PATH_TO_A_PYTHON_WITH_SPACY]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from accuracy import dataset_of, write_recipe
from measuring import measure_run
from sklearn_crfsuite import CRF

from voteens import Corpus, LabelSet, Spans
from voteens.corpus.scoring import score


def tutorial_features(tokens: Sequence[str]) -> list[dict[str, object]]:
    """The features that sklearn-crfsuite's tutorial uses, but for part of speech, which these corpora lack."""
    rows: list[dict[str, object]] = []
    for index, word in enumerate(tokens):
        row = {"bias": 1.0, "lower": word.lower(), "last3": word[-3:], "last2": word[-2:]}
        row["upper"], row["title"], row["digit"] = word.isupper(), word.istitle(), word.isdigit()
        if index > 0:
            before = tokens[index - 1]
            row["-lower"], row["-title"], row["-upper"] = before.lower(), before.istitle(), before.isupper()
        else:
            row["first"] = True
        if index < len(tokens) - 1:
            after = tokens[index + 1]
            row["+lower"], row["+title"], row["+upper"] = after.lower(), after.istitle(), after.isupper()
        else:
            row["last"] = True
        rows.append(row)
    return rows


def train_tutorial_crf(corpus: Corpus) -> CRF:
    label_set = LabelSet(corpus.entities.types)
    labels = [label_set.names[label] for label in label_set.encode(corpus.entities, corpus.text.offsets)]
    model = CRF(algorithm="lbfgs", c1=0.1, c2=0.1, max_iterations=100, all_possible_transitions=True)
    by_sentence = [labels[start:end] for start, end in pairwise(corpus.text.offsets)]
    return model.fit(map(tutorial_features, corpus.text.sentences()), by_sentence)


def tag_with_tutorial_crf(model: CRF, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    return [model.predict_single(tutorial_features(sentence)) for sentence in sentences]


def run_crf(splits: Mapping[str, Corpus]) -> tuple[Spans, str]:
    start = time.process_time()
    model = train_tutorial_crf(splits["train"])
    seconds, test = time.process_time() - start, splits["test"].text
    label_set = LabelSet(splits["train"].entities.types)
    labels = [
        label_set.names.index(name) for row in tag_with_tutorial_crf(model, list(test.sentences())) for name in row
    ]
    return label_set.decode(np.array(labels), test.offsets), f"trained in {seconds:.0f} CPU s"


def run_spacy(splits: Mapping[str, Corpus], python: str) -> tuple[Spans, str]:
    data = {
        name: [
            (sentence.tokens, [(each.type, each.token_start, each.token_end) for each in sentence.entities])
            for sentence in Corpus(corpus.text, corpus.entities.outermost(), corpus.files, corpus.lines).sentences()
        ]
        for name, corpus in splits.items()
    }
    data["test"] = [(tokens, []) for tokens, _ in data["test"]]
    script = Path(__file__).with_name("spacy_peer.py")
    done = subprocess.run([python, script], input=json.dumps(data), stdout=subprocess.PIPE, text=True, check=True)
    found = json.loads(done.stdout)
    placed = zip(splits["test"].text.offsets.tolist(), found["entities"], strict=False)
    triples = ((kind, offset + start, offset + end) for offset, entities in placed for kind, start, end in entities)
    return Spans.from_triples(triples), found["note"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["crf", "spacy"])
    parser.add_argument("corpora", nargs="*", metavar="CORPUS", default=["il-ner-telugu", "nersseal-bengali"])
    parser.add_argument("--python", default=sys.executable)
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        with tempfile.TemporaryDirectory() as folder:
            experiment = write_recipe(corpus, Path(folder))
            splits = dataset_of(experiment).splits
            print(f"{corpus}, the recipe with one worker: {measure_run(experiment, Path(folder), 1)}", flush=True)
        found, note = run_crf(splits) if arguments.peer == "crf" else run_spacy(splits, arguments.python)
        print(f"{corpus}, {arguments.peer}: test F1 {score(splits['test'].entities, found).f1:.2f}; {note}", flush=True)


if __name__ == "__main__":
    main()
