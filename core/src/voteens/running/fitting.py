"""One job of training, as a worker does it. It is never given a label of the text that it tags."""

from collections.abc import Mapping
from pathlib import Path

import attrs
import numpy as np

from voteens.base.archive import pack, unpack
from voteens.base.arrays import Ints, State, offsets_of
from voteens.base.seeds import generator
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.experiment.members import MemberSpec
from voteens.features.recognized import NO_ANSWER
from voteens.interfaces.language import Language
from voteens.models.fit import Fit
from voteens.work.cache import Cache, default_folder

OUT_OF_FOLD = "out-of-fold"


@attrs.frozen(eq=False)
class TrainingData:
    text: Text
    entities: Spans
    fold_of_sentence: Ints
    held_out: Mapping[str, Text]
    language: Language
    seed: int
    cache: Path | None
    """The cache's folder. None on a cluster, where each worker has its own."""
    related: tuple[tuple[Text, Spans], ...] = ()

    def part(self, fold: int | None) -> tuple[Text, Spans, Mapping[str, Text]]:
        """What to train on and what to tag. A worker keeps these, and with them the features that members share."""

        def split() -> tuple[Text, Spans, Mapping[str, Text]]:
            rest, held = np.flatnonzero(self.fold_of_sentence != fold), np.flatnonzero(self.fold_of_sentence == fold)
            entities = self.entities.select(self.text.token_positions(rest), len(self.text))
            return self.text.select(rest), entities, {OUT_OF_FOLD: self.text.select(held)}

        return (self.text, self.entities, self.held_out) if fold is None else self.text.memo(("fold", fold), split)

    def with_related(self, own: Text, entities: Spans) -> tuple[Text, Spans, Ints]:
        """As one text, with each sentence's corpus. The related text gets the columns and gaps that `own` has."""
        texts, all_entities = zip((own, entities), *self.related, strict=True)
        columns = {
            name: sum((each.columns.get(name, (NO_ANSWER,) * len(each)) for each in texts), ()) for name in own.columns
        }
        gaps = np.concatenate([np.ones(len(each), np.int8) if each.gaps is None else each.gaps for each in texts])
        return (
            attrs.evolve(Text.join(texts), columns=columns, gaps=None if own.gaps is None else gaps),
            Spans.join(all_entities, offsets_of(list(map(len, texts)))[:-1].tolist()).with_types(entities.types),
            np.repeat(np.arange(len(texts)), [each.sentence_count for each in texts]),
        )


@attrs.frozen(eq=False)
class FitOrder:
    spec: MemberSpec
    fold: int | None
    """The fold to leave out and tag, or None to train on everything and tag dev and test."""
    saved: State | None = None
    """An earlier fit, when only the text to tag is new."""


@attrs.frozen(eq=False)
class FitResult:
    outputs: Mapping[str, Mapping[str, Spans]]
    """The entities that were found, by the name of the text and then by variant."""
    saved: State | None = None
    why_unsaved: str = ""
    may_save_later: bool = False
    """The save failed, as for lack of memory, though the plugin did not say that it cannot be saved."""


def fit_and_tag(data: TrainingData, order: FitOrder) -> FitResult:
    spec, saved, why_unsaved = order.spec, order.saved, ""
    may_save_later = False
    text, entities, to_tag = data.part(order.fold)
    cache = Cache(data.cache or default_folder()).plugin_folder(spec.classifier.plugin.module)
    if saved is None:
        text, entities, corpora = data.with_related(text, entities) if data.related else (text, entities, None)
        rng = generator(data.seed, spec.seed_settings(), order.fold)
        fit = Fit.train(spec, text, entities, data.language, rng, cache, corpora)
        if order.fold is None:
            try:
                saved = unpack(pack(fit.save(), compress=False))
            except Exception as error:  # Whatever a plugin's reason, its votes are still worth having.
                why_unsaved = str(error) or type(error).__name__
                may_save_later = not isinstance(error, NotImplementedError)
    if saved is not None:
        # Tagging from what was saved makes the run's predictions the model's.
        fit = Fit.load(spec, saved, cache)
    return FitResult({name: fit.outputs(each) for name, each in to_tag.items()}, saved, why_unsaved, may_save_later)
