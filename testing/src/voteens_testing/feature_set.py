"""Checks of a feature set. The text has one extra column, `pos`."""

from typing import TypeAlias

import attrs
import numpy as np

from voteens.base.arrays import State
from voteens.corpus.text import Text
from voteens.features.coding import FeatureCoder
from voteens.interfaces.feature_set import FeatureSet, TokenFeature, WordFeature
from voteens.interfaces.language import Language
from voteens_testing import samples
from voteens_testing.common import (
    as_in_a_model,
    brief,
    describes_itself,
    in_worker,
    is_pair,
    parts_of,
    saved_and_read,
    unchanged,
)
from voteens_testing.explaining import explained

_Values: TypeAlias = list[list[list[str]]]
"""The values of features, by feature and then by token."""


def _fit(feature_set: FeatureSet) -> State:
    return feature_set.fit(samples.training_corpus().text, Language(stop_words=frozenset({"the", "a"})))


def _values(feature_set: FeatureSet, text: Text, state: State) -> _Values:
    table = []
    for feature in feature_set.features(text, state):
        assert isinstance(feature, WordFeature | TokenFeature), (
            f"features must yield WordFeature or TokenFeature values, not {brief(feature)}"
        )
        if isinstance(feature, WordFeature):
            values = [feature.describe(text.words[word]) for word in text.word_ids]
        else:
            assert feature.rows.shape == (len(text),), f"'{feature.name}' needs a row for each token"
            assert np.isin(feature.rows, range(len(feature.values))).all(), f"'{feature.name}' has a row with no value"
            values = [feature.values[row] for row in feature.rows]
        assert all(isinstance(each, str | list | tuple) for each in values), f"'{feature.name}' must give strings"
        table.append([[each] if isinstance(each, str) else list(each) for each in values])
        assert all(isinstance(one, str) for each in table[-1] for one in each), f"'{feature.name}' must give strings"
    return table


def _fitted_values(feature_set: FeatureSet) -> _Values:
    return _values(feature_set, samples.mixed_text(), _fit(feature_set))


def gives_features_that_core_can_number(feature_set: FeatureSet) -> None:
    text = samples.training_corpus().text
    assert _values(feature_set, text, _fit(feature_set)), "it gives no features"
    names = [block.name for block in FeatureCoder.fit({"set": feature_set}, text, Language()).blocks(text)]
    assert len(set(names)) == len(names), "two features have one name and offset"


def gives_the_same_features_for_every_text(feature_set: FeatureSet) -> None:
    state = _fit(feature_set)
    first, second = (
        [(feature.name, tuple(feature.offsets)) for feature in feature_set.features(text, state)]
        for text in (samples.mixed_text(), samples.text_of([["one"]]))
    )
    assert first == second, "the features' names, offsets and order must not depend on the text"


def copes_with_unseen_words_and_one_token_sentences(feature_set: FeatureSet) -> None:
    text = samples.text_of([samples.ODD_WORDS, *([word] for word in samples.ODD_WORDS)])
    _values(feature_set, text, _fit(feature_set))
    _values(feature_set, text, feature_set.fit(text, Language()))


def finds_what_it_describes(feature_set: FeatureSet) -> None:
    text = samples.mixed_text()
    for feature in feature_set.features(text, _fit(feature_set)):
        if isinstance(feature, WordFeature) and feature.find:
            described = [set(feature.describe(word)) for word in text.words]
            values = sorted(set().union(*described[::2]) - {""})
            expected = {(row, at) for row, own in enumerate(described) for at, each in enumerate(values) if each in own}
            matches = feature.find(text.words, values)
            assert is_pair(matches), f"`find` must return two arrays, of words and of values, not {brief(matches)}"
            rows, found = matches
            assert set(zip(rows, found, strict=True)) == expected, f"`find` and `describe` of '{feature.name}' differ"


def never_looks_beyond_a_sentence(feature_set: FeatureSet) -> None:
    text, state = samples.mixed_text(), _fit(feature_set)
    sentences, unit = np.arange(text.sentence_count)[::-3], "sentences"
    if getattr(feature_set, "reads_documents", False):
        text = attrs.evolve(text, documents=np.arange(text.sentence_count) // 3)
        sentences, unit = np.flatnonzero(text.documents % 2), "documents"
    expected = [[values[at] for at in text.token_positions(sentences)] for values in _values(feature_set, text, state)]
    assert _values(feature_set, text.select(sentences), state) == expected, f"values depend on the other {unit}"


def survives_save_and_load(feature_set: FeatureSet) -> None:
    state = _fit(feature_set)
    fitted = _values(feature_set, samples.mixed_text(), state)
    loaded = _values(as_in_a_model(feature_set), samples.mixed_text(), saved_and_read(state))
    assert fitted == loaded, (
        "values differ after saving: JSON has no tuples or integer keys, and files lose their content"
    )


def leaves_its_input_alone(feature_set: FeatureSet) -> None:
    text = samples.mixed_text()
    with unchanged(text=parts_of(text)):
        _values(feature_set, text, feature_set.fit(text, Language()))


def runs_in_a_worker_process(feature_set: FeatureSet) -> None:
    fault = "another process gives other values: is there global state, hash(), or a loop over a set of strings?"
    assert _fitted_values(feature_set) == in_worker(_fitted_values, feature_set), fault


FEATURE_SET_CHECKS = explained(
    describes_itself,
    gives_features_that_core_can_number,
    gives_the_same_features_for_every_text,
    copes_with_unseen_words_and_one_token_sentences,
    finds_what_it_describes,
    never_looks_beyond_a_sentence,
    survives_save_and_load,
    leaves_its_input_alone,
    runs_in_a_worker_process,
    interfaces=(FeatureSet,),
)
