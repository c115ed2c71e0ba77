"""What `voteens redact` leaves of MEDDOCAN's test set, counted in the files that it writes.

python benchmarks/redaction.py [RUN]

RUN is a run folder of the recipe on the training and dev sets. Without it, one is made.
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measuring import VOTEENS, corpora, measure, measure_run

import voteens
from voteens import Document


def report(name: str, gold: Sequence[Document], hidden: Sequence[set[int]]) -> None:
    """`hidden` has the places of each document's hidden characters. Only letters and digits count."""
    covered, clean, right, claimed = [], 0, 0, 0
    for document, places in zip(gold, hidden, strict=True):
        letters = {at for at, each in enumerate(document.text) if each.isalnum()}
        entities = [letters.intersection(range(each.start, each.end)) for each in document.entities]
        covered += (own := [each <= places for each in entities])
        clean += all(own)
        right += len(places & set().union(*entities))
        claimed += len(places & letters)
    print(
        f"| {name} | {100 * sum(covered) / len(covered):.1f} | {100 * right / claimed:.1f} | {clean} of {len(gold)} |"
    )


def masked_places(document: Document, folder: Path) -> set[int]:
    written = (folder / f"{document.id}.txt").read_bytes().decode()
    changed = {at for at, (old, new) in enumerate(zip(document.text, written, strict=True)) if old != new}
    assert all(written[at] == "*" for at in changed)
    return changed


def main(scratch: Path) -> None:
    train, dev, test = (corpora() / "SPACCC_MEDDOCAN/corpus" / split / "brat" for split in ("train", "dev", "test"))
    run = Path(sys.argv[1]) if sys.argv[1:] else scratch / "run"
    if not sys.argv[1:]:
        measure(*VOTEENS, "init", scratch / "recipe.toml", "--train", train, "--dev", dev)
        measure_run(scratch / "recipe.toml", scratch, 1)
    gold = list(voteens.read_documents(test))
    tagged = voteens.load(run).tag_documents(gold)
    print("| | Recall | Precision | Documents with nothing left |")
    report("tag", gold, [{at for each in found.entities for at in range(each.start, each.end)} for found in tagged])
    for number, options in enumerate([[], ["--recall", "98"]]):
        measure(*VOTEENS, "redact", run, test, "--style", "mask", "--output", folder := scratch / str(number), *options)
        report(" ".join(["redact", *options]), gold, [masked_places(each, folder) for each in gold])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
