"""What the benchmarks on few labels share: the corpora, samples of them, and a run of the recipe."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np
import tomli_w
from measuring import corpora

import voteens
from voteens import Corpus, Run
from voteens.plugins.registry import Registry

BLOCK = 20
MASAKHANER = "amh", "kin", "pcm", "swa"
_WNUT = {"train": "wnut17train.conll", "dev": "emerging.dev.conll", "test": "emerging.test.annotated"}


@attrs.frozen
class Data:
    language: str | None
    train: Corpus
    """Without any sentence of `held_out`, and with each other sentence once."""
    held_out: Corpus

    @classmethod
    def load(cls, name: str, split: str = "test") -> "Data":
        """`wnut`, one of `MASAKHANER`, or a language of IL-NER, which gets the coarse tagset."""
        train, held_out = (read_split(name, each) for each in ("train", split))
        firsts: dict[tuple[str, ...], int] = {}
        for number, tokens in enumerate(train.text.sentences()):
            firsts.setdefault(tokens, number)
        for tokens in held_out.text.sentences():
            firsts.pop(tokens, None)
        return cls(
            None if name in ("wnut", *MASAKHANER) else name, train.select(np.array(list(firsts.values()))), held_out
        )

    def sample(self, sentences: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Random blocks of running sentences, as a small corpus has them; and the other sentences."""
        everything = np.arange(self.train.text.sentence_count)
        blocks = np.random.default_rng(seed).permutation(len(everything) // BLOCK)[: sentences // BLOCK]
        chosen = np.isin(everything // BLOCK, blocks)
        return everything[chosen], everything[~chosen]

    def run(self, train: Corpus, folder: Path, seed: int, experiment: dict[str, Any] | None = None) -> Run:
        """The recipe, unless another experiment is given."""
        folder.mkdir(parents=True, exist_ok=True)
        voteens.write_corpus(train, folder / "train.conll", "conll")
        voteens.write_corpus(self.held_out, folder / "test.conll", "conll")
        data = {"train": "train.conll", "test": "test.conll"} | ({"language": self.language} if self.language else {})
        experiment = experiment or voteens.recipe()
        table = experiment | {"data": data | experiment.get("data", {}), "seed": seed}
        (folder / "experiment.toml").write_text(tomli_w.dumps(table), encoding="utf-8")
        return voteens.run(folder / "experiment.toml", folder / "run", jobs=1)

    def lines(self, sentences: np.ndarray) -> list[str]:
        """Training sentences without their labels, as a pool of tokens."""
        return [" ".join(tokens) for tokens in self.train.text.select(sentences).sentences()]


def held_out_f1(run: Run) -> float:
    return run.results.systems[run.results.selected].test.f1


def read_split(name: str, split: str) -> Corpus:
    if name in MASAKHANER:
        return voteens.read_corpus(corpora() / f"masakhane-ner/data/{name}/{split}.txt")
    if name == "wnut":
        return voteens.read_corpus(corpora() / "emerging_entities_17" / _WNUT[split])
    corpus = voteens.read_corpus(corpora() / f"IL-NER/Datasets/{name.title()}/{name.title()}-{split}.txt")
    return voteens.TypeMap(tagset=Registry.discover().language(name).tagsets["coarse"]).apply(corpus)
