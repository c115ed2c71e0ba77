"""The made-up text that the checks run on."""

import random
from collections.abc import Sequence
from functools import cache

import attrs
import numpy as np

from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import LabelSet, Scheme
from voteens.corpus.sentences import Entity, Sentence
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.ballots import Ballots

# For each type: the word before its names, and the names. No word has two labels under any scheme.
_NAMES = {
    "LOC": ("near", ["Rampur", "Sonpur", "कानपुर", "Upper Ghat"]),
    "ORG": ("joined", ["Tilcorp", "Baxcorp", "Zenith Mills", "Lotus Cotton Mills"]),
    "PER": ("doctor", ["Amala", "Kamala", "కమల", "Ravi Varma"]),
}
_FILLERS = ["the", "saw", "went", "and", "today", "said", "a", "good", "12", "from"]

ODD_WORDS = (
    "Zyzzyva", "অচেনা", "نامعلوم", "క్\u200cష", "\u095c", "e\u0301", "١٢٣", "3,14%", "🙂", "x" * 300, "#", "O", "B-PER",
    "<b>", "a\u00a0b", "\"'\\", "=|:;", "\u200d",
)  # fmt: skip


def learnable_corpus(sentences: int, seed: int) -> Corpus:
    """A corpus whose labels follow from its words. It has a column `pos`, and documents of ten sentences."""
    return Corpus.from_sentences(_learnable_sentences(sentences, seed))


@cache
def _learnable_sentences(count: int, seed: int) -> list[Sentence]:
    rng = random.Random(seed)
    made = []
    for index in range(count):
        tokens: list[str] = []
        entities = []
        for kind in rng.choices(list(_NAMES), k=rng.randint(1, 2)):
            cue, names = _NAMES[kind]
            name = rng.choice(names).split()
            tokens += [*rng.choices(_FILLERS, k=rng.randint(0, 3)), cue]
            entities.append(Entity(kind, len(tokens), len(tokens) + len(name)))
            tokens += name
        made.append(_sentence([*tokens, "."], entities, starts_document=index % 10 == 0))
    return made


def training_corpus() -> Corpus:
    return learnable_corpus(400, seed=0)


def held_out_corpus() -> Corpus:
    return learnable_corpus(30, seed=1)


def text_of(sentences: Sequence[Sequence[str]]) -> Text:
    return Corpus.from_sentences(map(_sentence, sentences)).text


def mixed_text() -> Text:
    """Familiar sentences, and then long and short ones that no model can be sure of."""
    familiar = held_out_corpus().text
    rng = np.random.default_rng(2)
    words = [*familiar.words, *ODD_WORDS]
    jumbled = [rng.choice(words, length).tolist() for length in (1, 2, 60, 1, *rng.integers(3, 12, 16))]
    return text_of([*familiar.sentences(), *jumbled])


def as_token_task(corpus: Corpus) -> Corpus:
    """With a label for every token: its entity's type, or else WORD."""
    labels = ["WORD"] * len(corpus.text)
    for kind, start, end in corpus.entities:
        labels[start:end] = [kind] * (end - start)
    return attrs.evolve(corpus, entities=Spans.from_triples((label, at, at + 1) for at, label in enumerate(labels)))


def spoiled(gold: Spans, share: float, seed: int) -> Spans:
    """The entities as an imperfect tagger might find them: about this share lost, mistyped, and cut short."""
    faults = np.random.default_rng(seed).random((3, len(gold))) < share
    type_ids = (gold.type_ids + faults[0]) % len(gold.types)
    return attrs.evolve(gold, type_ids=type_ids, ends=np.where(faults[1], gold.starts + 1, gold.ends))[~faults[2]]


def mistyped(gold: Spans) -> list[Spans]:
    """Four members that each give a fifth of the entities a wrong type."""
    type_ids = (gold.type_ids + (np.random.default_rng(0).random((4, len(gold))) < 0.2)) % len(gold.types)
    return [attrs.evolve(gold, type_ids=each) for each in type_ids]


def ballots_of(corpus: Corpus, members: Sequence[Spans] = (), scheme: Scheme = "bio") -> Ballots:
    """By default, of five members that are ever more spoiled."""
    members = members or [spoiled(corpus.entities, 0.05 * seed, seed) for seed in range(1, 6)]
    return Ballots(tuple(members), corpus.text.offsets, LabelSet(members[0].types, scheme), corpus.text)


def _sentence(tokens: Sequence[str], entities: Sequence[Entity] = (), starts_document: bool = False) -> Sentence:
    parts_of_speech = tuple("X" if token.islower() else "N" for token in tokens)
    return Sentence(tuple(tokens), tuple(entities), {"pos": parts_of_speech}, starts_document)
