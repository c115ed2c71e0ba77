"""A frozen pretrained encoder with a small trained head."""

import json
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

import attrs
import numpy as np
from attrs.validators import ge, le, min_len, optional

from voteens import Batch, Decoder, Floats, Ints, Prediction, RecipePart, RecipeRequest, State, Tagger
from voteens_transformer.embedding import Dtype, Embedder
from voteens_transformer.head import Head
from voteens_transformer.related import centred

if TYPE_CHECKING:
    from voteens_transformer.sentence_head import SentenceHead

_TRANSITION_WEIGHT = 0.4
"""Below 1 because a token's vector already tells much about its neighbours."""


@attrs.frozen
class Encoder:
    """A frozen pretrained encoder, cut at a middle layer, with a small trained head."""

    model: str = attrs.field(default="FacebookAI/xlm-roberta-base", validator=min_len(1))
    device: str = "cpu"
    layer: int | None = attrs.field(default=None, validator=optional(ge(1)))
    hidden: int = attrs.field(default=256, validator=[ge(1), le(4096)])
    epochs: int = attrs.field(default=8, validator=[ge(1), le(1000)])
    lean: tuple[float, ...] = ()
    head: Literal["token", "sentence"] = "token"
    dtype: Dtype = "float32"
    mix: int = attrs.field(default=1, validator=[ge(1), le(8)])

    @classmethod
    def recommend(cls, request: RecipeRequest) -> list[RecipePart]:
        if request.encoder is None:
            return []
        # A JSON string is a TOML string too.
        model = json.dumps(request.encoder or cls().model, ensure_ascii=False)
        params = f'model = {model}, device = "auto", dtype = "auto", mix = 2, lean = [-1.5, 1.5, 3]'
        return [
            RecipePart(
                "A frozen pretrained model with a small trained head, which reads the whole sentence.",
                f'name = "encoder-sentence"\nlabels = "bioes"\nparams = {{ {params}, head = "sentence" }}',
            ),
            RecipePart(
                "The same vectors, which are computed once, with each token judged alone.", f"params = {{ {params} }}"
            ),
        ]

    def implied_params(self) -> dict[str, str | int]:
        """These stay out of the member's seed, so that their values can be compared on the same random draws."""
        return {"dtype": self.dtype, "mix": self.mix}

    def fingerprint(self) -> str:
        return self._embedder().check()

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> Tagger:
        embedder = self._embedder()
        classes, targets = np.unique(labels, return_inverse=True)
        has_outside = batch.label_set.has_outside and bool(classes[0] == 0)
        vectors, own = embedder.embed(batch), len(labels)
        if batch.corpus_of_sentence is not None:
            corpora = batch.corpus_of_sentence[batch.text.sentence_ids]
            vectors, own = centred(vectors, corpora), int(np.count_nonzero(corpora == 0))
        sizes = {"hidden": self.hidden, "epochs": self.epochs, "own": own}
        head: Head | SentenceHead
        if self.head == "token":
            head = Head.fit(vectors, targets, rng, has_outside=has_outside, **sizes)
        else:
            head = _sentence_head().fit(vectors, targets, batch.text.offsets, rng, **sizes)
        transitions = _transitions(batch.text.shift(targets, -1, len(classes)), targets, len(classes))
        return EncoderTagger(embedder, head, transitions, Decoder(classes, lean=self.lean))

    def load(self, state: State) -> Tagger:
        embedder = attrs.evolve(Embedder.restore(state, self.model, self.device, layer=self.layer), mix=self.mix)
        decoder = Decoder(state["classes"], lean=self.lean)
        head = Head(**state["head"]) if self.head == "token" else _sentence_head().load(state["head"])
        return EncoderTagger(embedder, head, state["transitions"], decoder)

    def _embedder(self) -> Embedder:
        return attrs.evolve(Embedder.find(self.model, self.device, self.dtype, layer=self.layer), mix=self.mix)


@attrs.frozen(eq=False)
class EncoderTagger:
    embedder: Embedder
    head: "Head | SentenceHead"
    transitions: Floats
    decoder: Decoder

    def tag(self, batch: Batch) -> Prediction:
        scores = np.empty((len(batch.text), len(self.decoder.classes)), dtype=np.float32)
        vectors = self.embedder.embed(batch)
        # One sentence at a time, even for the token head, as the last bits of a matrix product depend on its shape.
        for start, end in pairwise(batch.text.offsets.tolist()):
            scores[start:end] = self.head.scores(vectors[start:end])
        return self.decoder.viterbi(batch, scores, self.transitions)

    def save(self) -> State:
        return {
            **self.embedder.save(),
            "classes": self.decoder.classes,
            "head": self.head.save(),
            "transitions": self.transitions,
        }


def _sentence_head() -> type["SentenceHead"]:
    """It imports torch, which the token head does without when its vectors are in the cache."""
    from voteens_transformer.sentence_head import SentenceHead

    return SentenceHead


def _transitions(previous: Ints, targets: Ints, size: int) -> Floats:
    """`[previous, class]`: the log of how much likelier a class is after another than it is anywhere."""
    counts = np.full((size + 1, size), 0.1)
    np.add.at(counts, (previous, targets), 1)
    lift = counts / counts.sum(axis=1, keepdims=True) / (counts.sum(axis=0) / counts.sum())
    return np.asarray(_TRANSITION_WEIGHT * np.log(lift[:-1]), dtype=np.float32)
