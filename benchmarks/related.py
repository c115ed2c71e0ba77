"""What the first 300 sentences of a corpus gain from related data, and what they lose if its labels are shuffled.

python benchmarks/related.py [NAME...]      # by default, every pair
"""

import sys
import tempfile
import time
import tomllib
from pathlib import Path

import attrs
import numpy as np
from measuring import corpora
from small_corpora import Data, held_out_f1, read_split

import voteens
from voteens import Corpus, LabelSet
from voteens.experiment.recipe import recipe
from voteens.plugins.registry import Registry

OWN = 300
# The user's corpus, the related one, how many of its sentences, and whether the recipe has the encoder.
PAIRS = {
    "telugu": ("telugu", "hindi", 4000, True),
    "odia": ("odia", "hindi", 4000, True),
    "hindi": ("hindi", "nersseal", 2000, False),
    "kinyarwanda": ("kin", "swa", 2000, False),
}


def first(corpus: Corpus, sentences: int) -> Corpus:
    return corpus.select(np.arange(sentences))


def related_corpus(name: str) -> Corpus:
    if name != "nersseal":
        return read_split(name, "train")
    coarse = voteens.TypeMap(tagset=Registry.discover().language("hindi").tagsets["coarse"])
    return coarse.apply(voteens.read_corpus(corpora() / "ssea/training_data/training-hindi"))


def shuffled(corpus: Corpus) -> Corpus:
    label_set, offsets = LabelSet(corpus.entities.types), corpus.text.offsets
    labels = np.random.default_rng(0).permutation(label_set.encode(corpus.entities.outermost(), offsets))
    return attrs.evolve(corpus, entities=label_set.decode(labels, offsets))


def main() -> None:
    for name in sys.argv[1:] or PAIRS:
        own, other, size, has_encoder = PAIRS[name]
        data, train, related = Data.load(own), first(read_split(own, "train"), OWN), first(related_corpus(other), size)
        experiment = tomllib.loads(recipe({}, Registry.discover(), "" if has_encoder else None)[0])
        for title, corpus in {"alone": None, "with related data": related, "shuffled": shuffled(related)}.items():
            with tempfile.TemporaryDirectory() as folder:
                if corpus:
                    voteens.write_corpus(corpus, Path(folder, "related.conll"), "conll")
                experiment["data"] = {"related": [{"path": "related.conll"}] if corpus else []}
                started = time.perf_counter()
                run = data.run(train, Path(folder), 0, experiment)
            systems = run.results.systems
            taught = [each for each, system in systems.items() if system.settings.get("related") and "." not in each]
            seconds = time.perf_counter() - started
            print(f"{name}, {title}: {held_out_f1(run):.2f} {run.results.selected}, {seconds:.0f} s; taught: {taught}")
            members = (
                f"{each} {s.cross_validated.f1:.1f}/{s.test.f1:.1f}" for each, s in systems.items() if "." not in each
            )
            print("  cross-validated/test:", ", ".join(members), flush=True)


if __name__ == "__main__":
    main()
