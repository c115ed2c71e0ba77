"""`combine` with no gold labels on people and on rules, beside the union, crowd-kit and skweak; and how it grows.

python benchmarks/crowd.py people [--peers]     # --peers needs crowd-kit
python benchmarks/crowd.py rules [--peers]      # --peers needs skweak
python benchmarks/crowd.py growth
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from made_rules import RuleMaker
from measuring import VOTEENS, corpora, measure
from no_gold import ballots_of, dawid_skene, skweak_hmm, without_gold

import voteens
from voteens import Ballots, Corpus, LabelSet, Spans, read_corpus
from voteens.corpus.scoring import score
from voteens.formats.alignment import align
from voteens.voting.baselines import Majority, Union
from voteens_consensus.consensus import Consensus


def people(folder: Path, peers: bool) -> None:
    """The constants were chosen on the documents at even places, so the odd ones are the test."""
    root = corpora() / "crowd"
    gold, files = read_corpus(root / "gold.jsonl"), sorted((root / "workers").iterdir())
    ballots, place = ballots_of(gold, files, "characters"), gold.text.documents[gold.text.sentence_ids]

    def combined(known: Corpus | None) -> tuple[voteens.Run, Spans]:
        run = voteens.combine(known, files, folder / "run")
        return run, align(gold, read_corpus(run.folder / "combined.jsonl")).entities

    def f1(found: Spans, tokens: np.ndarray) -> str:
        return f"{score(gold.entities[tokens[gold.entities.starts]], found[tokens[found.starts]]).f1:.2f}"

    run, found = combined(None)
    votes = {"consensus": found, "union": without_gold(Union(), ballots), "majority": without_gold(Majority(), ballots)}
    votes |= {"crowd-kit's Dawid-Skene": dawid_skene(ballots)} if peers else {}
    print("| Vote | All | The odd documents |\n|---|---|---|")
    for name, each in votes.items():
        print(f"| {name} | {f1(each, place >= 0)} | {f1(each, place % 2 == 1)} |")
    _, guided = combined(gold.select(np.flatnonzero(gold.text.documents % 10 == 0)))
    print(f"| consensus, with gold labels for one in ten, all even | | {f1(guided, place % 2 == 1)} |")

    assert ballots.abstained is not None
    seen = zip(files, ballots.members, ballots.abstained, strict=True)
    true = {file.stem: score(gold.entities[~gaps[gold.entities.starts]], own) for file, own, gaps in seen}
    for figure in ("precision", "recall"):
        pairs = np.array([(getattr(x, figure), getattr(true[x.name], figure)) for x in run.results.voters], dtype=float)
        correlation, excess = np.corrcoef(pairs.T)[0, 1], -np.diff(pairs).mean()
        print(f"Estimated {figure}: correlation {correlation:.2f}, mean excess {excess:.1f}")


def rule_sets() -> Iterator[tuple[str, Corpus, Ballots]]:
    root = corpora() / "rules/test"
    gold = read_corpus(root / "gold.jsonl")
    yield "BC5CDR, nine rules", gold, ballots_of(gold, sorted(root.glob("rule-*")), "characters")
    for language in ("Hindi", "Odia"):
        train, gold = (
            read_corpus(corpora() / f"IL-NER/Datasets/{language}/{language}-{x}.txt") for x in ("dev", "test")
        )
        for name, members in RuleMaker(train, gold.text).sets():
            types = LabelSet(tuple(sorted({kind for each in members for kind in each.types})))
            yield f"{language}, {name}", gold, Ballots.of(members, gold.text.offsets, types, gold.text)


def rules(peers: bool) -> None:
    rows = []
    for name, gold, ballots in rule_sets():
        combiners = Consensus(), Union(), Majority()
        votes = [*(without_gold(each, ballots) for each in combiners), *([skweak_hmm(ballots)] if peers else [])]
        rows.append([name, *(f"{score(gold.entities, each).f1:.2f}" for each in votes)])
    # skweak prints as it learns, so the table comes last.
    print("| Rules | `consensus` | Union | Majority | skweak's HMM |\n|---|---|---|---|---|")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


def growth(folder: Path, size: int = 600, readers: int = 5) -> None:
    """The text grows with the people, so that each record has about five readers."""
    texts = [json.loads(line) for line in (corpora() / "crowd/gold.jsonl").read_text(encoding="utf-8").splitlines()]
    for count in (20, 200):
        rng, files = np.random.default_rng(0), [folder / f"{count}-{person}.jsonl" for person in range(count)]
        for file in files:
            chosen = np.sort(rng.choice(count * size // readers, size, replace=False)).tolist()
            records = ((at, texts[at % len(texts)]) for at in chosen)
            lines = (x | {"id": at, "label": [y for y in x["label"] if rng.random() < 0.8]} for at, x in records)
            file.write_text("".join(json.dumps(each) + "\n" for each in lines), encoding="utf-8")
        print(f"{count} outputs of {size} records:", measure(*VOTEENS, "combine", *files, "--output", folder / "run"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["people", "rules", "growth"])
    parser.add_argument("--peers", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if given.part == "people":
            people(Path(name), given.peers)
        elif given.part == "rules":
            rules(given.peers)
        else:
            growth(Path(name))


if __name__ == "__main__":
    main()
