"""The rate and the F1 of `encoder` and `hf` in fewer bits, against float32, as a Markdown table.

python benchmarks/precision.py [encoder] [hf] [--dtype auto] [--sentences 300]

Rates are by CPU time, and leave out opening the model. The two dtypes take turns, a hundred sentences at a time.
`encoder` learns from so many training sentences and is scored on as many of the dev set: its F1 is the mean of five
token heads. `hf` is scored on twice as many dev sentences, on the types PER, LOC and ORG.
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import attrs
import numpy as np
from measuring import corpora

import voteens
from voteens import Batch, Corpus, LabelSet
from voteens.corpus.scoring import score
from voteens_hf import HuggingFace
from voteens_transformer import Encoder
from voteens_transformer.embedding import Embedder

FOR_ENCODER = {
    "IL-NER Telugu": "IL-NER/Datasets/Telugu/Telugu-{}.txt",
    "MasakhaNER Amharic": "masakhane-ner/data/amh/{}.txt",
    "MasakhaNER Swahili": "masakhane-ner/data/swa/{}.txt",
}
FOR_HF = {
    "UNER English-EWT": "off-the-shelf/ewt/dev/gold.jsonl",
    "WNUT-17": "off-the-shelf/wnut/dev/gold.jsonl",
    "MasakhaNER Pidgin": "masakhane-ner/data/pcm/dev.txt",
}
TYPES = {
    "PER": "PER",
    "LOC": "LOC",
    "ORG": "ORG",
    "person": "PER",
    "location": "LOC",
    "group": "ORG",
    "corporation": "ORG",
}
TURN, SEEDS = 100, 5

Row = tuple[str, int, Counter[str], dict[str, float]]
"""The corpus, its tokens, and each dtype's seconds and F1."""


def spread_out(path: str, count: int) -> Corpus:
    corpus = voteens.read_corpus(corpora() / path)
    total = corpus.text.sentence_count
    return corpus.select(np.linspace(0, total - 1, min(count, total)).astype(int))


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def encoder_rows(dtypes: list[str], count: int, cache: Path) -> Iterator[Row]:
    embedders = {dtype: Embedder.find(Encoder().model, "cpu", dtype) for dtype in dtypes}
    print(f"encoder: {', '.join(each.network().dtype for each in embedders.values())}")
    for name, path in FOR_ENCODER.items():
        train, dev = (spread_out(path.format(split), count) for split in ("train", "dev"))
        labels, seconds = LabelSet(train.entities.types), Counter[str]()
        for text in (train.text, dev.text):
            for turn in np.array_split(np.arange(text.sentence_count), max(text.sentence_count // TURN, 1)):
                for dtype, embedder in embedders.items():
                    seconds[dtype] += timed(embedder.embed, Batch(text.select(turn), None, labels, cache))
        targets, f1 = labels.encode(train.entities, train.text.offsets), Counter[str]()
        for dtype in dtypes:
            for seed in range(SEEDS):
                lesson, rng = Batch(train.text, None, labels, cache), np.random.default_rng(seed)
                found = Encoder(dtype=dtype).fit(lesson, targets, rng).tag(Batch(dev.text, None, labels, cache))
                f1[dtype] += score(dev.entities, labels.decode(found.labels, dev.text.offsets)).f1 / SEEDS
        yield name, len(train.text) + len(dev.text), seconds, f1


def hf_rows(dtypes: list[str], count: int, cache: Path) -> Iterator[Row]:
    taggers = {dtype: HuggingFace(dtype=dtype).load() for dtype in dtypes}
    for name, path in FOR_HF.items():
        corpus = spread_out(path, 2 * count)
        gold, seconds, found = corpus.documents(), Counter[str](), {dtype: [] for dtype in dtypes}
        for start in range(0, len(gold), TURN):
            for dtype, tagger in taggers.items():
                seconds[dtype] += timed(found[dtype].extend, tagger([each.text for each in gold[start : start + TURN]]))
        f1 = {dtype: voteens.score(in_shared_types(gold), in_shared_types(found[dtype])).f1 for dtype in dtypes}
        yield name, len(corpus.text), seconds, f1


def in_shared_types(documents: list[voteens.Document]) -> list[voteens.Document]:
    return [
        voteens.Document(
            each.text, [attrs.evolve(one, type=TYPES[one.type]) for one in each.entities if one.type in TYPES]
        )
        for each in documents
    ]


def main() -> None:
    members = {"encoder": encoder_rows, "hf": hf_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("members", nargs="*", default=list(members))
    parser.add_argument("--dtype", default="auto", choices=["auto", "int8", "bfloat16"])
    parser.add_argument("--sentences", type=int, default=300)
    arguments = parser.parse_args()
    dtypes = ["float32", arguments.dtype]
    header = "Member", "Data", "Tokens a second", "Ratio", "F1", "Difference"
    for member in arguments.members:
        with tempfile.TemporaryDirectory() as cache:
            rows = list(members[member](dtypes, arguments.sentences, Path(cache)))
        print(f"| {' | '.join(header)} |", "|---" * len(header) + "|", sep="\n")
        for name, tokens, seconds, f1 in rows:
            (slow, fast), (before, after) = ([each[dtype] for dtype in dtypes] for each in (seconds, f1))
            rates = f"{tokens / slow:,.0f}, {tokens / fast:,.0f} | {slow / fast:.2f}"
            print(f"| `{member}` | {name} | {rates} | {before:.2f}, {after:.2f} | {after - before:+.2f} |", flush=True)


if __name__ == "__main__":
    main()
