"""A classifier with its features: fitting it, saving it, and reading its labels as entities."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints, State
from voteens.base.errors import VoteensError
from voteens.base.names import NAME_RULE, is_valid_name
from voteens.corpus.labels import LabelSet
from voteens.corpus.nesting import Nesting, flat_view
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.experiment.members import MemberSpec
from voteens.features.coding import FeatureCoder
from voteens.interfaces.classifier import Batch, Prediction, Tagger
from voteens.interfaces.language import Language
from voteens.models.views import join_views
from voteens.toolkit.linear import LinearTagger, variant_names

if TYPE_CHECKING:
    from voteens.models.linear_fits import LinearFits

MAIN_OUTPUT = ""


@attrs.frozen(eq=False)
class Fit:
    coder: FeatureCoder
    taggers: tuple[Tagger, ...]
    """One, unless the training entities nest: then one for each flat view of them."""
    label_set: LabelSet
    cache: Path | None = None
    scores_variants: bool = True
    """False for a fit of model format 1, whose vote and confidences were tuned on variants with no scores."""
    nesting: Nesting = attrs.field(factory=Nesting, kw_only=True)

    @classmethod
    def train(
        cls,
        spec: MemberSpec,
        text: Text,
        entities: Spans,
        language: Language,
        rng: np.random.Generator,
        cache: Path | None,
        corpus_of_sentence: Ints | None = None,
    ) -> Self:
        label_set = LabelSet(entities.types, spec.labels)
        coder = FeatureCoder.fit({name: each.value for name, each in spec.features.items()}, text, language)
        batch = Batch(text, coder.features(text), label_set, cache, corpus_of_sentence=corpus_of_sentence)
        nesting = Nesting.of(entities)
        labellings = [label_set.encode(flat_view(nesting.ordered(entities), view), text.offsets) for view in spec.views]
        distinct = {labels.tobytes(): labels for labels in labellings}.values()
        taggers = tuple(spec.classifier.value.fit(batch, labels, rng) for labels in distinct)
        return cls(coder, taggers, label_set, cache, nesting=nesting)

    @classmethod
    def load(cls, spec: MemberSpec, saved: State, cache: Path | None = None) -> Self:
        coder = FeatureCoder.load({name: each.value for name, each in spec.features.items()}, saved["features"])
        taggers = tuple(map(spec.classifier.value.load, [saved["tagger"], *saved.get("other_views", ())]))
        label_set, pairs = LabelSet(tuple(saved["types"]), spec.labels), tuple(map(tuple, saved.get("pairs", ())))
        return cls(coder, taggers, label_set, cache, saved.get("scores_variants", False), nesting=Nesting(pairs))

    def save(self) -> State:
        if not hasattr(self.taggers[0], "save"):
            raise NotImplementedError("its tagger has no save method")
        return {
            "types": self.label_set.types,
            "features": self.coder.save(),
            "tagger": self.taggers[0].save(),
            "other_views": [tagger.save() for tagger in self.taggers[1:]],
            "pairs": self.nesting.pairs,
            "scores_variants": self.scores_variants,
        }

    def outputs(self, text: Text) -> dict[str, Spans]:
        """The entities of the main output and of each variant."""
        if self.is_linear:
            return self.named(self._alone.entities(text), text)
        batch = Batch(text, self.coder.features(text), self.label_set, self.cache)
        views = [self._decoded(tagger.tag(batch), text) for tagger in self.taggers]
        names = [name for name in views[0] if all(name in view for view in views)]
        return dict(zip(names, self._joined([[view[name] for name in names] for view in views], text), strict=True))

    def _joined(self, views: Sequence[list[Spans]], text: Text) -> list[Spans]:
        return views[0] if len(views) == 1 else join_views(views, self.nesting, len(text))

    def _decoded(self, prediction: Prediction, text: Text) -> dict[str, Spans]:
        outputs = {MAIN_OUTPUT: _scored(self._entities(prediction.labels, text), prediction.scores)}
        if unusable := [name for name in prediction.variants if not is_valid_name(name)]:
            raise VoteensError(f"'{unusable[0]}' cannot name a variant: {NAME_RULE}")
        for name, labels in prediction.variants.items():
            entities = self._entities(labels, text)
            outputs[name] = _scored(entities, _variant_scores(prediction, name)) if self.scores_variants else entities
        return outputs

    @cached_property
    def is_linear(self) -> bool:
        """A subclass may tag in a way of its own."""
        return all(type(tagger) is LinearTagger for tagger in self.taggers)

    def leaning(self, leans: Sequence[float]) -> Self:
        """The same linear fit, with a variant for each of these leans in place of its own."""
        linear = cast(Sequence[LinearTagger], self.taggers)
        taggers = tuple(attrs.evolve(each, decoder=attrs.evolve(each.decoder, lean=leans)) for each in linear)
        return attrs.evolve(self, taggers=taggers)

    def named(self, decoded: Iterator[list[Spans]], text: Text) -> dict[str, Spans]:
        """`outputs`, from what `LinearFits.entities` gives next."""
        outputs = self._joined(list(islice(decoded, len(self.taggers))), text)
        if not self.scores_variants:
            outputs = [outputs[0], *(each.with_scores(np.zeros(len(each))) for each in outputs[1:])]
        return dict(zip((MAIN_OUTPUT, *variant_names(len(outputs))), outputs, strict=True))

    @cached_property
    def _alone(self) -> "LinearFits":
        return linear_fits([self])

    def _entities(self, labels: Ints, text: Text) -> Spans:
        labels = np.asarray(labels)
        well_formed = labels.shape == (len(text),) and labels.dtype.kind in "iu"
        if not (well_formed and 0 <= labels.min() <= labels.max() < len(self.label_set)):
            raise VoteensError("its tagger must return one label for each token, as an index into label_set.names")
        return self.label_set.decode(labels, text.offsets)


def linear_fits(fits: Sequence[Fit]) -> "LinearFits":
    from voteens.models.linear_fits import LinearFits

    return LinearFits.of([(fit.coder, cast(LinearTagger, each), fit.label_set) for fit in fits for each in fit.taggers])


def _variant_scores(prediction: Prediction, name: str) -> Floats | None:
    if name in prediction.variant_scores or prediction.scores is None:
        return prediction.variant_scores.get(name)
    scores = np.asarray(prediction.scores)
    return np.where(np.equal(prediction.variants[name], prediction.labels), scores, 1 - scores)


def _scored(entities: Spans, token_scores: Floats | None) -> Spans:
    return entities if token_scores is None else entities.scored_by_tokens(np.nan_to_num(token_scores))
