"""Redaction beside Presidio, on English web text: trained on UNER EWT's dev set, and scored on its test set.

python benchmarks/presidio_peer.py [--pipeline en_core_web_lg] [--folder DIR]

It needs presidio-analyzer and the spaCy pipeline. Presidio has its own settings, but that organisations are turned on.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import spacy
from measuring import VOTEENS, corpora, measure
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import NlpEngineProvider

import voteens
from voteens import Document, Mention
from voteens_redact import redact

TYPES = {"PERSON": "PER", "LOCATION": "LOC", "ORGANIZATION": "ORG"}
RECALL = 85
"""About what Presidio reaches, so that precisions can be compared."""


def presidio(pipeline: str) -> Callable[[list[str]], Iterable[Document]]:
    if not spacy.util.is_package(pipeline):  # Presidio would download it.
        raise SystemExit(f"Install spaCy's {pipeline}.")
    settings = NlpEngineProvider().nlp_configuration
    settings["models"] = [{"lang_code": "en", "model_name": pipeline}]
    settings["ner_model_configuration"]["labels_to_ignore"].remove("ORGANIZATION")
    analyzer = BatchAnalyzerEngine(
        AnalyzerEngine(nlp_engine=NlpEngineProvider(nlp_configuration=settings).create_engine())
    )

    def find(texts: list[str]) -> Iterable[Document]:
        for text, found in zip(texts, analyzer.analyze_iterator(texts, "en", 64, entities=list(TYPES)), strict=True):
            yield Document(text, tuple(Mention(TYPES[each.entity_type], each.start, each.end) for each in found))

    return find


def masked(model: voteens.Model, texts: list[str], recall: float | None = None) -> Iterable[Document]:
    """A mask is as long as its words, so its offsets are theirs."""
    for text, hidden in zip(texts, redact(model, texts, style="mask", recall=recall), strict=True):
        yield Document(text, tuple(Mention(each.type, each.start, each.end) for each in hidden.entities))


def trained(folder: Path, train: Path, *options: str) -> voteens.Model:
    if not (folder / "run").is_dir():
        folder.mkdir(parents=True)
        measure(*VOTEENS, "init", folder / "recipe.toml", "--train", train, *options)
        voteens.run(folder / "recipe.toml", folder / "run", jobs=1)
    return voteens.load(folder / "run")


def compare(pipeline: str, folder: Path) -> None:
    train, test = (corpora() / "off-the-shelf/ewt" / split / "gold.jsonl" for split in ("dev", "test"))
    gold = voteens.read_corpus(test)
    texts, systems = [each.text for each in gold.documents()], {"Presidio": presidio(pipeline)}
    for name, options in {"recipe": [], "recipe-with-spacy": [f"--recognizer=spacy:{pipeline}"]}.items():
        model = trained(folder / name, train, *options)
        systems |= {f"{name}, tag": model.tag_documents, f"{name}, redact": partial(masked, model)}
        systems[f"{name}, redact --recall {RECALL}"] = partial(masked, model, recall=RECALL)
    print("| | Recall | Precision | PER | LOC | ORG | Exact F1 | Texts a CPU second |")
    for name, find in systems.items():
        list(find(["Mira left Pune."]))
        started = time.process_time()
        found = list(find(texts))
        rate = len(texts) / (time.process_time() - started)
        covered, exact = voteens.score(gold, found, match="covered"), voteens.score(gold, found)
        figures = covered.recall, covered.precision, *(covered.types[each].recall for each in TYPES.values()), exact.f1
        print(f"| {name} | {' | '.join(f'{each:.1f}' for each in figures)} | {rate:,.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipeline", default="en_core_web_lg", help="spaCy's, for both. The default is Presidio's")
    parser.add_argument("--folder", type=Path, help="keep the runs here, and use those that are here already")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(arguments.pipeline, arguments.folder or Path(scratch))
