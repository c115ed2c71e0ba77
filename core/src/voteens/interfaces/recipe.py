"""A plugin's own part of the recommended experiment, which `voteens init` writes.

A classifier, a feature set or a combiner offers it with an optional static method,
`recommend(request: RecipeRequest) -> Iterable[RecipePart]`. `voteens combine` asks the combiners too.
"""

from collections.abc import Mapping
from typing import Any

import attrs


@attrs.frozen(kw_only=True)
class RecipeRequest:
    """What is known of the experiment that is being written."""

    data: Mapping[str, Any] = attrs.field(factory=dict)
    """The keys of `[data]` that the user gave."""
    has_gold: bool = True
    """Whether there are labels to learn from. If not, a combiner that `needs_gold` is not asked."""
    has_ready_made: bool = False
    """Whether some members are recognizers, or the outputs of other taggers."""
    has_documents: bool = False
    """Whether the training data is raw text that comes in more than a sentence at a time."""
    encoder: str | None = None
    """The pretrained model that `--encoder` names. An empty string leaves the choice to the plugin."""


@attrs.frozen
class RecipePart:
    """One entry of `[[classifiers]]` or `[[ensembles]]`; or, of a feature set, an example to show in a comment."""

    comment: str
    """What it is for, in a sentence or two."""
    settings: str = ""
    """The entry's lines of TOML, without its heading and the plugin's name. Of a feature set, its inline table."""
    order: int = 100
    """Lower ones come first, and equal ones go by their plugins' names."""
    is_used: bool = attrs.field(default=False, kw_only=True)
    """Of a feature set: every classifier is to have it, under `[features]`, and it is not just an example."""
