"""What a model loses on raw text against gold tokens, and how fast text is cut.

python benchmarks/cutting.py [--on dev|test]

The recipe is trained on UNER English-EWT's dev set, as words and recut into single characters with no spaces. With
`--on dev` every fourth document of that set is held out and scored, in place of the test set.
"""

import argparse
import json
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from measuring import corpora

import voteens
from voteens.corpus.splitter import UNTRAINED, load_splitter
from voteens.corpus.tokenizing import split_plainly
from voteens.experiment.recipe import recipe
from voteens.plugins.registry import Registry

Example = tuple[str, list[tuple[str, str]]]
"""A sentence's raw text, and its tokens with their labels."""


def read_documents(split: str) -> list[list[Example]]:
    documents: list[list[Example]] = []
    for line in (corpora() / "UNER_English-EWT" / f"en_ewt-ud-{split}.iob2").read_text(encoding="utf-8").split("\n"):
        if line.startswith("# newdoc"):
            documents.append([])
        elif line.startswith("# text = "):
            documents[-1].append((line.removeprefix("# text = "), []))
        elif line[:1].isdigit():
            _, token, label, *_ = line.split("\t")
            documents[-1][-1][1].append((token, label))
    return documents


def as_characters(example: Example) -> Example:
    rows = [
        (c, label.replace("B-", "I-") if at else label) for token, label in example[1] for at, c in enumerate(token)
    ]
    return "".join(character for character, _ in rows), rows


def columns(examples: list[Example]) -> str:
    return "".join("".join(f"{token}\t{label}\n" for token, label in rows) + "\n" for _, rows in examples)


def places(sentences: list[voteens.Sentence]) -> set[tuple[str, int, int]]:
    """Entities by their characters, white space not counted, so that any two cuts can be compared."""
    found, base = set(), 0
    for sentence in sentences:
        edges = list(accumulate((len("".join(token.split())) for token in sentence.tokens), initial=base))
        found |= {(each.type, edges[each.token_start], edges[each.token_end]) for each in sentence.entities}
        base = edges[-1]
    return found


def measure(train: list[Example], held: list[Example], folder: Path) -> dict[str, float]:
    for name, examples in (("train", train), ("held", held)):
        (folder / f"{name}.conll").write_text(columns(examples), encoding="utf-8")
    (folder / "run.toml").write_text(recipe({"train": "train.conll"}, Registry.discover())[0], encoding="utf-8")
    voteens.run(folder / "run.toml", folder / "run", overrides={"tuning.folds": 1}, jobs=1, cache=folder / "cache")
    model = voteens.load(folder / "run" / "model.voteens")
    sentences = list(voteens.read_corpus(folder / "held.conll").sentences())
    gold = places(sentences)
    before = [[raw[start:end] for start, end in each] for raw, _ in held for each in split_plainly(raw)]
    tagged = {
        "gold tokens": model.tag([sentence.tokens for sentence in sentences]),
        "raw text": model.tag("\n".join(raw for raw, _ in held)),
        "raw text, cut as by format 1": model.tag(before),
    }
    found = {name: places(each) for name, each in tagged.items()}
    return {name: round(200 * len(each & gold) / (len(each) + len(gold)), 2) for name, each in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--on", choices=("dev", "test"), default="test")
    parser.add_argument("--character-sentences", type=int, default=500, help="how many to train on")
    arguments = parser.parse_args()
    documents = read_documents("dev")
    tested = documents[::4] if arguments.on == "dev" else read_documents("test")
    train = [each for at, document in enumerate(documents) if at % 4 or arguments.on == "test" for each in document]
    held = [each for document in tested for each in document]
    fewer = train[:: max(len(train) // arguments.character_sentences, 1)]
    recut = list(map(as_characters, fewer)), list(map(as_characters, held))
    for name, parts in (("words", (train, held)), ("characters", recut)):
        with tempfile.TemporaryDirectory() as folder:
            print(name, json.dumps(measure(*parts, Path(folder))), flush=True)
    for name, split in (("format 1", split_plainly), ("now", load_splitter(UNTRAINED, split_plainly))):
        start = time.process_time()
        count = sum(len(sentence) for raw, _ in held * 5 for sentence in split(raw))
        print(f"{name}: {count / (time.process_time() - start):,.0f} tokens a CPU second")


if __name__ == "__main__":
    main()
