"""Checks of a classifier. Those named `learns_...` do not apply to one that comes already trained."""

import tempfile
from pathlib import Path
from unittest import SkipTest

import attrs
import numpy as np

from voteens.base.arrays import Ints
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import LabelSet, Scheme
from voteens.corpus.scoring import score
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.features.coding import FeatureCoder
from voteens.features.paper import PaperFeatures
from voteens.interfaces.classifier import Batch, Classifier, OutsideClassifier, Prediction, Tagger
from voteens.interfaces.language import Language
from voteens_testing import samples
from voteens_testing.common import (
    as_in_a_model,
    assert_well_formed,
    brief,
    describes_itself,
    in_worker,
    parts_of,
    saved_and_read,
    unchanged,
)
from voteens_testing.explaining import explained

_LEAST_F1 = 90


@attrs.frozen
class _Lesson:
    """A training corpus, presented as a run presents it."""

    corpus: Corpus = attrs.field(factory=samples.training_corpus)
    scheme: Scheme = "bio"
    cache: Path | None = None
    coder: FeatureCoder = attrs.field(init=False)

    @coder.default
    def _fit_coder(self) -> FeatureCoder:
        return FeatureCoder.fit({"paper": PaperFeatures()}, self.corpus.text, Language())

    @property
    def label_set(self) -> LabelSet:
        return LabelSet(self.corpus.entities.types, self.scheme)

    def labels(self) -> Ints:
        return self.label_set.encode(self.corpus.entities, self.corpus.text.offsets)

    def batch(self, text: Text) -> Batch:
        return Batch(text, self.coder.features(text), self.label_set, self.cache)

    def fit(self, classifier: Classifier) -> Tagger:
        tagger = classifier.fit(self.batch(self.corpus.text), self.labels(), np.random.default_rng(0))
        assert hasattr(tagger, "tag"), f"fit must return a tagger, with `tag` and `save`, not {brief(tagger)}"
        return tagger

    def tag(self, tagger: Tagger, text: Text) -> Prediction:
        prediction = tagger.tag(self.batch(text))
        assert isinstance(prediction, Prediction), "tag must return a voteens.Prediction"
        for labels in (prediction.labels, *prediction.variants.values()):
            assert isinstance(labels, np.ndarray), (
                f"labels must be a numpy array with an integer for each token, not {brief(labels)}. "
                "`label_set.encode(entities, text.offsets)` makes one from Spans"
            )
            assert labels.dtype.kind in "iu", f"labels must be integers, not {labels.dtype}"
            assert labels.shape == (len(text),), f"there are {len(text)} tokens, but labels of shape {labels.shape}"
            assert np.isin(labels, range(len(self.label_set))).all(), "a label is not a place in label_set.names"
        strays = sorted(prediction.variant_scores.keys() - prediction.variants.keys())
        assert not strays, f"variant_scores has {strays}, which variants lacks"
        for scores in (
            *([] if prediction.scores is None else [prediction.scores]),
            *prediction.variant_scores.values(),
        ):
            assert isinstance(scores, np.ndarray), f"scores must be a numpy array or None, not {brief(scores)}"
            assert scores.shape == (len(text),), f"there are {len(text)} tokens, but scores of shape {scores.shape}"
            assert ((scores >= 0) & (scores <= 1)).all(), "scores must be from 0 to 1"
        return prediction


def learns_a_learnable_corpus(classifier: Classifier) -> None:
    _assert_learns(classifier, _Lesson(), samples.held_out_corpus())


def learns_under_other_label_schemes(classifier: Classifier) -> None:
    _assert_learns(classifier, _Lesson(scheme="iob1"), samples.held_out_corpus())
    _assert_learns(classifier, _Lesson(scheme="bioes"), samples.held_out_corpus())


def learns_a_label_for_every_token(classifier: Classifier) -> None:
    train, held_out = map(samples.as_token_task, (samples.training_corpus(), samples.held_out_corpus()))
    _assert_learns(classifier, _Lesson(train, "plain"), held_out)


def learns_when_some_labels_never_occur(classifier: Classifier) -> None:
    train = samples.training_corpus()
    entities = train.entities.with_types(("ABSENT", *train.entities.types))
    _assert_learns(classifier, _Lesson(attrs.evolve(train, entities=entities)), samples.held_out_corpus())


def repeats_under_a_seed(classifier: Classifier) -> None:
    _assert_same(_guesses(classifier), _guesses(classifier), "two fits with one seed differ: draw from `rng` alone")


def copes_with_unseen_words(classifier: Classifier) -> None:
    lesson = _Lesson()
    lesson.tag(lesson.fit(classifier), samples.text_of([samples.ODD_WORDS, ["doctor", "Unheard", "."]]))


def copes_with_one_token_sentences(classifier: Classifier) -> None:
    usual = _Lesson()
    chopped = samples.text_of([[token] for token in usual.corpus.text.tokens])
    first_tokens = attrs.evolve(usual.corpus.entities, ends=usual.corpus.entities.starts + 1)
    for lesson in (usual, _Lesson(attrs.evolve(usual.corpus, text=chopped, entities=first_tokens))):
        tagger = lesson.fit(classifier)
        for sentences in ([["Amala"]], [["Amala"], ["."], ["Unheard"]], [["near", "Rampur", "."]]):
            lesson.tag(tagger, samples.text_of(sentences))


def copes_with_a_single_class(classifier: Classifier) -> None:
    """A fold of a small corpus may hold no entity, or no token outside one."""
    corpus = samples.held_out_corpus()
    tokens = np.arange(len(corpus.text))
    everything = Spans(tokens, tokens + 1, np.ones_like(tokens), corpus.entities.types)
    for entities in (everything[tokens < 0], everything):
        lesson = _Lesson(attrs.evolve(corpus, entities=entities))
        lesson.tag(lesson.fit(classifier), samples.mixed_text())


def leaves_its_input_alone(classifier: Classifier) -> None:
    lesson = _Lesson()
    labels, training, tagged = lesson.labels(), lesson.batch(lesson.corpus.text), lesson.batch(samples.mixed_text())
    texts = [parts_of(batch.text) for batch in (training, tagged)]
    label_sets = [(each.legal, each.continues, each.type_ids) for each in (training.label_set, tagged.label_set)]
    with unchanged(labels=labels, text=texts, label_set=label_sets):
        classifier.fit(training, labels, np.random.default_rng(0)).tag(tagged)


def tags_alike_however_sentences_are_batched(classifier: Classifier) -> None:
    lesson, text = _noisy_lesson(), samples.mixed_text()
    tagger = lesson.fit(classifier)
    whole = lesson.tag(tagger, text)
    backwards = np.arange(text.sentence_count)[::-1]
    for sentences in (backwards, backwards[::3], *backwards[:20:2, None]):
        at = text.token_positions(sentences)
        scores = None if whole.scores is None else whole.scores[at]
        expected = Prediction(
            whole.labels[at],
            scores,
            {name: each[at] for name, each in whole.variants.items()},
            variant_scores={name: each[at] for name, each in whole.variant_scores.items()},
        )
        found = lesson.tag(tagger, text.select(sentences))
        _assert_same(expected, found, "a sentence's labels depend on the other sentences of its batch")


def survives_save_and_load(classifier: Classifier) -> None:
    lesson, text = _noisy_lesson(), samples.mixed_text()
    tagger = lesson.fit(classifier)
    try:
        state = tagger.save()
    except NotImplementedError as error:
        assert str(error), "a tagger that cannot be saved must say why in its NotImplementedError"  # noqa: PT017
        raise SkipTest(f"it cannot be saved: {error}") from None
    loaded = as_in_a_model(classifier).load(saved_and_read(state))
    _assert_same(lesson.tag(tagger, text), lesson.tag(loaded, text), "the loaded tagger differs from the fitted one")


def tags_alike_with_and_without_a_cache(classifier: Classifier) -> None:
    expected = _guesses(classifier)
    with tempfile.TemporaryDirectory() as folder:
        for state in ("an empty", "a filled"):
            _assert_same(expected, _guesses(classifier, Path(folder)), f"{state} cache folder changes the answer")


def runs_in_a_worker_process(classifier: Classifier) -> None:
    fault = "another process gives a different answer: is there global state, hash(), or a loop over a set of strings?"
    _assert_same(_guesses(classifier), in_worker(_guesses, classifier), fault)


def says_how_to_align(classifier: OutsideClassifier) -> None:
    assert classifier.align in ("characters", "tokens", "position"), "align must be characters, tokens or position"


def gives_the_same_dev_output_each_time(classifier: OutsideClassifier) -> None:
    first, second = (classifier.output("dev", "entities") for _ in range(2))
    assert isinstance(first, Corpus), "output must return a voteens.Corpus"
    assert_well_formed(first.entities, first.text)
    assert list(first.sentences()) == list(second.sentences()), "two calls of output differ"


def _assert_learns(classifier: Classifier, lesson: _Lesson, held_out: Corpus) -> None:
    labels = lesson.tag(lesson.fit(classifier), held_out.text).labels
    f1 = score(held_out.entities, lesson.label_set.decode(labels, held_out.text.offsets)).f1
    assert f1 >= _LEAST_F1, (
        f"F1 is {f1:.1f} with {lesson.scheme} labels that follow from the words; {_LEAST_F1} is needed"
    )


def _noisy_lesson(cache: Path | None = None) -> _Lesson:
    """On labels that contradict each other, two models that differ at all are likely to show it."""
    corpus = samples.learnable_corpus(80, seed=0)
    return _Lesson(attrs.evolve(corpus, entities=samples.spoiled(corpus.entities, 0.2, seed=0)), cache=cache)


def _guesses(classifier: Classifier, cache: Path | None = None) -> Prediction:
    lesson = _noisy_lesson(cache)
    return lesson.tag(lesson.fit(classifier), samples.mixed_text())


def _assert_same(first: Prediction, second: Prediction, fault: str) -> None:
    assert np.array_equal(first.labels, second.labels), fault
    assert first.variants.keys() == second.variants.keys(), f"{fault} (in the names of the variants)"
    for name, labels in first.variants.items():
        assert np.array_equal(labels, second.variants[name]), f"{fault} (in the variant '{name}')"
    assert (first.scores is None) == (second.scores is None), f"{fault} (only one has scores)"
    if first.scores is not None and second.scores is not None:
        assert np.allclose(first.scores, second.scores, atol=0.01), f"{fault} (in the scores)"
    assert first.variant_scores.keys() == second.variant_scores.keys(), f"{fault} (in which variants have scores)"
    for name, scores in first.variant_scores.items():
        assert np.allclose(scores, second.variant_scores[name], atol=0.01), f"{fault} (in the scores of '{name}')"


CLASSIFIER_CHECKS = explained(
    describes_itself,
    learns_a_learnable_corpus,
    learns_under_other_label_schemes,
    learns_a_label_for_every_token,
    learns_when_some_labels_never_occur,
    repeats_under_a_seed,
    copes_with_unseen_words,
    copes_with_one_token_sentences,
    copes_with_a_single_class,
    leaves_its_input_alone,
    tags_alike_however_sentences_are_batched,
    survives_save_and_load,
    tags_alike_with_and_without_a_cache,
    runs_in_a_worker_process,
    interfaces=(Classifier, Tagger),
)
OUTSIDE_CLASSIFIER_CHECKS = explained(
    describes_itself, says_how_to_align, gives_the_same_dev_output_each_time, interfaces=(OutsideClassifier,)
)
