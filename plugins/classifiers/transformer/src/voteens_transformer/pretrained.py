"""An existing token-classification model as a voter."""

from collections.abc import Collection, Iterable

import attrs
import numpy as np
from attrs.validators import min_len

from voteens import Batch, Ints, LabelSet, Prediction, State, Tagger, VoteensError
from voteens_transformer.checkpoint import OUTSIDE, as_bioes
from voteens_transformer.embedding import Dtype, Embedder


@attrs.frozen
class Pretrained:
    """An existing token-classification model, used as it is, with its labels mapped to the corpus's."""

    model: str = attrs.field(default="dslim/bert-base-NER", validator=min_len(1))
    device: str = "cpu"
    map: dict[str, str] = attrs.field(factory=dict)
    lean: tuple[float, ...] = ()
    dtype: Dtype = "float32"

    def fingerprint(self) -> str:
        embedder = self._embedder()
        key, labels = embedder.check(), embedder.checkpoint.labels()
        types = {as_bioes(label)[2:] for label in labels if label != OUTSIDE}
        # The task is not known yet. In `tokens`, whole labels are the types.
        _check_types(self.map.keys() - set(labels), types, f"'{self.model}'")
        return key

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> Tagger:
        tagger = PretrainedTagger(self, self._embedder())
        ours, theirs = batch.label_set.types, tagger.label_space(batch.label_set)[0].types
        _check_types(self.map, theirs, f"'{self.model}'")
        _check_types(set(self.map.values()) - {OUTSIDE}, ours, "the corpus")
        if ours and not any(self.map.get(name, name) in ours for name in theirs):
            raise VoteensError(
                f"'{self.model}' finds {_listed(theirs)}, and the corpus has {_listed(ours)}. Say which is which, "
                f'as in params = {{ map = {{ "{theirs[0]}" = "{ours[0]}" }} }}.'
            )
        return tagger

    def load(self, state: State) -> Tagger:
        return PretrainedTagger(self, Embedder.restore(state, self.model, self.device, classifies=True))

    def _embedder(self) -> Embedder:
        return Embedder.find(self.model, self.device, self.dtype, classifies=True)


@attrs.frozen(eq=False)
class PretrainedTagger:
    settings: Pretrained
    embedder: Embedder

    def label_space(self, target: LabelSet) -> tuple[LabelSet, Ints]:
        """A label set that holds the model's labels whatever their scheme, and the place of each in it."""
        labels = self.embedder.checkpoint.labels()
        if target.has_outside:
            labels = [as_bioes(label) for label in labels]
            space = LabelSet(tuple(sorted({label[2:] for label in labels if label != OUTSIDE})), "bioes")
        else:
            space = LabelSet(tuple(sorted(set(labels))), "plain")
        return space, np.array([space.names.index(label) for label in labels])

    def tag(self, batch: Batch) -> Prediction:
        target, offsets, renamed = batch.label_set, batch.text.offsets, self.settings.map
        space, places = self.label_space(target)
        # `O` has the type -1, which picks the last.
        is_kept = np.array([*(renamed.get(name, name) in target.types for name in space.types), False])
        is_dropped = ~is_kept[space.type_ids[places]]
        logits = self.embedder.embed(batch).astype(np.float32).reshape(len(batch.text), len(places))

        def choose(lean: float) -> Ints:
            return np.asarray((logits - np.where(is_dropped, lean, 0)).argmax(axis=1))

        def translate(chosen: Ints) -> Ints:
            return target.encode(space.decode(places[chosen], offsets).with_types(target.types, renamed), offsets)

        # Where every token needs a label, one that the corpus lacks cannot stand in for `O`.
        best = choose(0 if target.has_outside else np.inf)
        leans = self.settings.lean if target.has_outside else ()
        leaning = {f"lean{number}": choose(lean) for number, lean in enumerate(leans, start=1)}
        chances, tokens = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True), np.arange(len(best))
        return Prediction(
            translate(best),
            chances[tokens, best],
            {name: translate(chosen) for name, chosen in leaning.items()},
            variant_scores={name: chances[tokens, chosen] for name, chosen in leaning.items()},
        )

    def save(self) -> State:
        return self.embedder.save()


def _check_types(named: Iterable[str], valid: Collection[str], owner: str) -> None:
    if unknown := sorted(set(named) - set(valid)):
        raise VoteensError(f"map: {owner} has no type '{unknown[0]}'. It has {_listed(valid)}.")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))
