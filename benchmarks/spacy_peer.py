"""spaCy's entity recogniser from a blank model, for peers.py. JSON in and out, so that it needs spaCy alone."""

import json
import random
import sys
import time

import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

CPU_SECONDS = 240
SENTENCES_PER_BATCH = 32


def example(nlp: spacy.Language, tokens: list[str], entities: list[tuple[str, int, int]]) -> Example:
    gold = Doc(nlp.vocab, tokens)
    gold.ents = [Span(gold, start, end, kind) for kind, start, end in entities]
    return Example(Doc(nlp.vocab, tokens), gold)


def main() -> None:
    fix_random_seed(0)
    nlp = spacy.blank("xx")
    recogniser = nlp.add_pipe("ner")
    splits = {name: [example(nlp, *row) for row in rows] for name, rows in json.load(sys.stdin).items()}
    optimizer = nlp.initialize(lambda: splits["train"])
    start, passes = time.process_time(), []
    while time.process_time() - start < CPU_SECONDS:
        random.shuffle(splits["train"])
        for batch in minibatch(splits["train"], SENTENCES_PER_BATCH):
            if time.process_time() - start < CPU_SECONDS:
                nlp.update(batch, drop=0.1, sgd=optimizer)
        passes.append((nlp.evaluate(splits["dev"])["ents_f"], time.process_time() - start, recogniser.to_bytes()))
    dev_f1, seconds, weights = max(passes)
    recogniser.from_bytes(weights)

    start = time.process_time()
    tagged = list(nlp.pipe(each.predicted for each in splits["test"]))
    rate = sum(map(len, tagged)) / (time.process_time() - start)
    note = f"best dev F1 {100 * dev_f1:.2f} at {seconds:.0f} CPU s, of {len(passes)} passes; {rate:,.0f} tokens/s"
    entities = [[(span.label_, span.start, span.end) for span in doc.ents] for doc in tagged]
    json.dump({"entities": entities, "note": note}, sys.stdout)


if __name__ == "__main__":
    main()
