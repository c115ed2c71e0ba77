"""A classifier fits a tagger, and a tagger labels text."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, runtime_checkable

import attrs
import numpy as np

from voteens.base.arrays import Floats, Ints, State
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import LabelSet, Task
from voteens.corpus.text import Text
from voteens.interfaces.features import Features


@attrs.frozen(eq=False)
class Batch:
    """Text to learn from or to tag, never empty. It is shared with other members: leave it unchanged."""

    text: Text
    features: Features
    """The member's features. They are computed when first used, so a classifier that ignores them pays nothing."""
    label_set: LabelSet
    """The labels, numbered alike in training and tagging. Some of them may never occur in training."""
    cache: Path | None = None
    """A folder of the plugin's own that outlasts the run, for work worth keeping. Processes share it.

    None when a saved model tags. A full disk must not fail the fit.
    """
    corpus_of_sentence: Ints | None = attrs.field(default=None, kw_only=True)
    """In training with related text: 0 for the user's own sentences, which come first, and from 1 for the others."""


@attrs.frozen(eq=False)
class Prediction:
    """A tagger's answer for a batch."""

    labels: Ints
    """Each token's label, as its place in `label_set.names`. The sequence need not be legal."""
    scores: Floats | None = None
    """How sure the tagger is of each of those labels, from 0 to 1."""
    variants: Mapping[str, Ints] = attrs.field(factory=dict)
    """Other labellings from the same fit, by name. Each is a member of its own."""
    variant_scores: Mapping[str, Floats] = attrs.field(factory=dict, kw_only=True)
    """How sure the tagger is of each label of a variant, by the variant's name.

    One that is left out has `scores` where it agrees with `labels`, and what they leave of 1 where it differs.
    """


class Tagger(Protocol):
    def tag(self, batch: Batch) -> Prediction:
        """A sentence's labels must not depend on the other sentences of the batch."""

    def save(self) -> State:
        """All that `Classifier.load` needs. A tagger that cannot be saved raises NotImplementedError with why."""


class Classifier(Protocol):
    """An attrs class whose fields are its parameters.

    It may also have `fingerprint(self) -> str`, called before any training. That raises VoteensError if something
    that it needs from outside is missing, such as a pretrained model, and else returns a string that changes when that
    thing does. The string joins the cache key.

    If a default depends on another parameter, make it None, and have `implied_params(self) -> dict` give the values
    that None stands for. The resolved experiment and the model then spell them out.
    """

    def fit(self, batch: Batch, labels: Ints, rng: np.random.Generator) -> Tagger:
        """Learn each token's label. All randomness comes from `rng`."""

    def load(self, state: State) -> Tagger:
        """The tagger whose `save` gave this state. Tuples have become lists."""


@runtime_checkable
class OutsideClassifier(Protocol):
    """A classifier that was run elsewhere. It is not trained, and has output for the dev and test sets alone."""

    @property
    def align(self) -> str:
        """`characters`, `tokens` or `position`, as for `--align`."""

    def output(self, split: str, task: Task) -> Corpus:
        """Its labels for the split `dev` or `test`.

        If this raises `MissingTextError`, it is called again with a third argument, `texts`: the split's documents,
        for `ReadOptions.texts`.
        """
