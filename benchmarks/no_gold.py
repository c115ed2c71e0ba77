"""The `consensus` combiner beside majority votes, crowd-kit and skweak. No vote is shown the gold labels.

python benchmarks/no_gold.py [--peers]     # --peers needs crowd-kit and skweak
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from measuring import corpora, gain

from voteens import Ballots, Combiner, Corpus, LabelSet, Spans, read_corpus
from voteens.corpus.alignment import Alignment
from voteens.corpus.scoring import score
from voteens.corpus.significance import paired_bootstrap
from voteens.formats.alignment import align
from voteens.voting.baselines import Majority, SpanMajority
from voteens_consensus.consensus import Consensus


def data_sets() -> Iterator[tuple[str, Path, list[Path], Alignment]]:
    wnut, masakhaner = corpora() / "emerging_entities_17", corpora() / "masakhane-ner/MasakhaNER2.0"
    yield "WNUT-17", wnut / "emerging.test.annotated", sorted((wnut / "submissions").iterdir()), "position"
    for name, code in (("MasakhaNER Hausa", "hau"), ("MasakhaNER Bambara", "bam")):
        outputs = sorted(masakhaner.glob(f"baseline_models_results/{code}_*/test_predictions1.txt"))
        yield name, masakhaner / "data" / code / "test.txt", outputs, "characters"


def ballots_of(gold: Corpus, files: list[Path], mode: Alignment) -> Ballots:
    aligned = [align(gold, read_corpus(file), mode) for file in files]
    types = tuple(sorted({kind for each in aligned for kind in each.entities.types}))
    members = tuple(each.entities.outermost().with_types(types) for each in aligned)
    abstained = np.array([np.zeros(len(gold.text), bool) if a.abstained is None else a.abstained for a in aligned])
    return Ballots(members, gold.text.offsets, LabelSet(types), gold.text, abstained=abstained)


def without_gold(combiner: Combiner, ballots: Ballots) -> Spans:
    rule = combiner.learn(ballots, Spans.from_triples([]), np.random.default_rng(0))
    return combiner.vote(rule, ballots.of_members(rule.members))


def dawid_skene(ballots: Ballots) -> Spans:
    """Each token is a task, and each output a worker."""
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    labels = np.array([ballots.label_set.encode(member, ballots.offsets) for member in ballots.members])
    workers, tasks = np.nonzero(np.ones(labels.shape) if ballots.abstained is None else ~ballots.abstained)
    answers = pd.DataFrame({"task": tasks, "worker": workers, "label": labels[workers, tasks].astype(np.int64)})
    found = DawidSkene().fit_predict(answers).reindex(range(labels.shape[1]), fill_value=0)
    return ballots.label_set.decode(found.to_numpy(dtype=np.int64), ballots.offsets)


def skweak_hmm(ballots: Ballots) -> Spans:
    from skweak.generative import HMM
    from spacy.tokens import Doc, Span
    from spacy.vocab import Vocab

    vocab, documents = Vocab(), []
    for start, end in pairwise(ballots.offsets.tolist()):
        document = Doc(vocab, list(ballots.text.tokens[start:end]))
        for number, member in enumerate(ballots.members):
            own = member[(member.starts >= start) & (member.starts < end)].moved(-start)
            document.spans[f"output{number}"] = [Span(document, first, last, kind) for kind, first, last in own]
        documents.append(document)
    model = HMM("hmm", list(ballots.label_set.types))
    model.fit(documents)
    tagged = zip(ballots.offsets.tolist(), map(model, documents), strict=False)
    return Spans.from_triples((s.label_, at + s.start, at + s.end) for at, each in tagged for s in each.spans["hmm"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", action="store_true")
    votes: dict[str, Callable[[Ballots], Spans]] = {
        "majority": partial(without_gold, Majority()),
        "span-majority": partial(without_gold, SpanMajority()),
    }
    if parser.parse_args().peers:
        votes |= {"crowd-kit Dawid-Skene": dawid_skene, "skweak HMM": skweak_hmm}
    rows = []
    for name, gold_file, files, mode in data_sets():
        gold = read_corpus(gold_file)
        ballots = ballots_of(gold, files, mode)
        ours = "consensus", without_gold(Consensus(), ballots)
        rivals = {"best output": max(ballots.members, key=lambda member: score(gold.entities, member).f1)}
        for rival in (rivals | {vote: combine(ballots) for vote, combine in votes.items()}).items():
            gap = paired_bootstrap(gold.entities, gold.text, ours, rival, np.random.default_rng(0))
            f1s = (f"{score(gold.entities, found).f1:.2f}" for _, found in (ours, rival))
            rows.append([name, rival[0], *f1s, gain(gap)])
    # skweak prints as it learns, so the table comes last.
    print("| Data | Rival | `consensus` | The rival | Difference (95% interval) |\n|---|---|---|---|---|")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
