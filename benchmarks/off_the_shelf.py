"""Makes the folder `off-the-shelf` from the published corpora: raw text with its gold labels, and three tools' outputs.

python benchmarks/off_the_shelf.py FOLDER [--sentences N]

It needs spaCy's en_core_web_sm and the transformer extra. The outputs are model-labelled, and as the tools give them.
"""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import spacy
from measuring import corpora
from transformers import pipeline

import voteens

SOURCES = {
    "ewt/dev": "UNER_English-EWT/en_ewt-ud-dev.iob2",
    "ewt/test": "UNER_English-EWT/en_ewt-ud-test.iob2",
    "wnut/dev": "emerging_entities_17/emerging.dev.conll",
    "wnut/test": "emerging_entities_17/emerging.test.annotated",
}
TEXT_COMMENT = "# text = "
NO_SPACE_BEFORE, NO_SPACE_AFTER = frozenset(".,!?:;)%'’"), frozenset("($#@’")
CLITICS = frozenset(["s", "t", "m", "d", "re", "ve", "ll"])


def joined(tokens: Sequence[str]) -> str:
    def is_close(before: str, after: str) -> bool:
        return before in NO_SPACE_AFTER or after in NO_SPACE_BEFORE or (before == "'" and after in CLITICS)

    return tokens[0] + "".join(b if is_close(a, b) else f" {b}" for a, b in pairwise(tokens))


def gold_records(path: Path) -> Iterator[dict[str, Any]]:
    """In doccano's form. Where the file gives no raw text, the tokens are joined."""
    lines = path.read_text(encoding="utf-8").split("\n")
    texts = iter([line.removeprefix(TEXT_COMMENT) for line in lines if line.startswith(TEXT_COMMENT)])
    for sentence in voteens.read_corpus(path).sentences():
        text = next(texts, None) or joined(sentence.tokens)
        starts, ends = [], [0]
        for token in sentence.tokens:
            starts.append(text.index(token, ends[-1]))
            ends.append(starts[-1] + len(token))
        yield {"text": text, "label": [[starts[e.token_start], ends[e.token_end], e.type] for e in sentence.entities]}


def write(path: Path, records: Iterable[object]) -> None:
    lines = (json.dumps(each, ensure_ascii=False, default=lambda score: round(float(score), 4)) for each in records)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sentences", type=int, help="only so many of each split")
    arguments, nlp = parser.parse_args(), spacy.load("en_core_web_sm")
    tools: dict[str, Callable[[str], object]] = {"spacy": lambda text: nlp(text).to_json()}
    for name, model in {"bert": "dslim/bert-base-NER", "distilbert": "dslim/distilbert-NER"}.items():
        tools[name] = pipeline("ner", model, aggregation_strategy="simple")
    for split, source in SOURCES.items():
        (folder := arguments.folder / split).mkdir(parents=True)
        write(folder / "gold.jsonl", gold := list(gold_records(corpora() / source))[: arguments.sentences])
        for name, tool in tools.items():
            write(folder / f"{name}.jsonl", (tool(record["text"]) for record in gold))


if __name__ == "__main__":
    main()
