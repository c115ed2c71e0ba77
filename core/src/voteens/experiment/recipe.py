"""The recommended experiment. It is the same for every language, and was chosen on tuning data alone."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import tomli_w

from voteens.base.errors import Notice, VoteensError
from voteens.experiment.recipe_recognizers import recognizer_entries
from voteens.plugins.registry import Registry


@attrs.frozen
class _Member:
    plugin: str
    comment: str
    settings: str = ""

    def text(self) -> str:
        comment = textwrap.fill(self.comment, 120, initial_indent="# ", subsequent_indent="# ")
        return f'{comment}\n[[classifiers]]\nplugin = "{self.plugin}"\n{self.settings}'


_NGRAM_FEATURES = """\
[classifiers.features]
context = [-2, 2]
prefix = 0
suffix = 0
content_words = false
ngrams = { sizes = [1, 5], context = [0, 0] }
shape = {}
"""
_MEMBERS = (
    _Member(
        "crf",
        "Usually the best single tagger. Each number in `lean` adds a member at no cost in training: the same fit, "
        "decoded to find more entities (above 0) or only the surest (below 0).",
        """\
name = "crf-ngrams"
labels = "bioes"
params = { algorithm = "adagrad", lean = [-3, -1.5, 1.5, 3] }
"""
        + _NGRAM_FEATURES,
    ),
    _Member(
        "svm",
        "The same features, with each token judged alone.",
        """\
name = "svm-ngrams"
labels = "bioes"
params = { c = 0.1, solver = "sequential", lean = [-0.3, 0.3, 0.6] }
"""
        + _NGRAM_FEATURES,
    ),
    _Member(
        "svm",
        "Reads from left to right, and sees its own last two labels.",
        """\
name = "svm-history"
features = { context = [-2, 2], prefix = 4, suffix = 4, content_words = false, shape = {} }
params = { c = 0.1, solver = "sequential", history = 2, lean = [-0.3, 0.3, 0.6] }
""",
    ),
)
_STAND_INS = ("maxent", "naive-bayes", "hmm", "memory-based", "decision-tree")
_OPTIMIZERS = ("lbfgs", "ga", "sa", "nsga2", "amosa")

# Each key of [data]: its default, or an example if it has none, and what it is for.
_DATA: dict[str, tuple[Any, str]] = {
    "root": (".", "relative to this file; the paths below are relative to it"),
    "train": ("train.txt", "a file, a folder, a glob, or a list of those"),
    "dev": (0.1, "for tuning: paths, or a share of train"),
    "test": ("test.txt", "only ever scored: paths, or a share of train"),
    "language": ("hindi", "brings tagsets, stop words and a tokeniser"),
    "tagset": ("coarse", "one of the language's mappings; without one, types stay as they are"),
    "task": ("entities", 'or "tokens", for a label on every token, such as part of speech'),
    "encoding": ("utf-8", "of the data files"),
    "drop_serial_numbers": (False, "true drops a running number from the start of each sentence"),
}
_WITHOUT_DEFAULT = ("test", "language", "tagset")

_OPENING = """\
# The experiment that voteens recommends. `voteens plugins` lists every parameter with its default.
seed = 0

[data]
{data}
# map = {{ NEAR = "O" }}  # your own mapping of types

# More to put in `features`, if you have them:
#   gazetteer = {{ files = ["places.txt"] }}  lists of names, one a line
#   columns = {{}}                            the data's extra columns, which text to be tagged then needs too
"""
_ENSEMBLE = """\
# Members vote on whole entities, with a learned weight for each member and type.
[[ensembles]]
name = "span-vote"
encoding = "span"
optimizer = "{optimizer}"
"""
_STACKER = """\
# This vote also reads the members' scores, and each entity's words. Cross-validation chooses between the votes.
[[ensembles]]
combiner = "stacker"
"""
_ALL_MEMBERS = "params = { prune = false }  # true leaves out members that add little, for a smaller model\n"
_TUNING = """\
[tuning]
folds = 3              # also tune on out-of-fold predictions for the training set; 1 is three times as fast
cross_validate = true  # select a vote only by its score on folds that it was not tuned on
"""


def recipe(
    data: Mapping[str, Any], registry: Registry, encoder: str | None = None, recognizers: Sequence[str] = ()
) -> tuple[str, list[Notice]]:
    """The text of an experiment file with these keys of `[data]`, and what was left out for want of a plugin.

    `encoder` is the pretrained model for two more members; an empty string stands for that plugin's default.
    """
    members, notices = _installed_members(registry)
    if encoder is not None:
        members += _encoder_members(encoder, registry)
    sections = [_OPENING.format(data=_data_lines(data)), *(member.text() for member in members)]
    if recognizers:
        taken = re.findall(r'(?m)^name = "(.*)"', "".join([*sections, _ENSEMBLE]))
        entries, lacking = recognizer_entries(recognizers, [*taken, "stacker"], registry)
        sections.insert(1, entries)
        notices += lacking
    optimizer = next((name for name in _OPTIMIZERS if name in registry.of_kind("optimizer")), None)
    if optimizer:
        sections.append(_ENSEMBLE.format(optimizer=optimizer))
    if optimizer != _OPTIMIZERS[0]:
        outcome = f"{optimizer} tunes the span vote" if optimizer else "the span vote is left out"
        notices.append(Notice(f"{outcome}, because {registry.why_missing('optimizer', _OPTIMIZERS[0])}"))
    if "stacker" in registry.of_kind("combiner"):
        # Leaving out a recognizer saves much time, and leaving out a variant of a fit saves none.
        sections.append(_STACKER if recognizers else _STACKER + _ALL_MEMBERS)
    else:
        notices.append(Notice(f"the stacker is left out, because {registry.why_missing('combiner', 'stacker')}"))
    return "\n".join([*sections, _TUNING]), notices


def _installed_members(registry: Registry) -> tuple[list[_Member], list[Notice]]:
    installed = registry.of_kind("classifier")
    members = [member for member in _MEMBERS if member.plugin in installed]
    missing = list(dict.fromkeys(member.plugin for member in _MEMBERS if member.plugin not in installed))
    if missing:
        taken = {member.plugin for member in members}
        comment = f"Stands in for {' and '.join(missing)}."
        members += [_Member(name, comment) for name in _STAND_INS if name in installed and name not in taken]
    reasons = [registry.why_missing("classifier", name) for name in missing]
    if not members:
        raise VoteensError(f"there is nothing to train: {reasons[0]}")
    return members, [Notice(f"members are left out, because {reason}") for reason in reasons]


def _encoder_members(model: str, registry: Registry) -> list[_Member]:
    default = attrs.fields(registry.find("classifier", "encoder").value).model.default
    params = f"{_assignment('model', model or default)}, lean = [-1.5, 1.5, 3]"
    return [
        _Member(
            "encoder",
            "A frozen pretrained model with a small trained head, which reads the whole sentence.",
            f'name = "encoder-sentence"\nlabels = "bioes"\nparams = {{ {params}, head = "sentence" }}\n',
        ),
        _Member(
            "encoder",
            "The same vectors, which are computed once, with each token judged alone.",
            f"params = {{ {params} }}\n",
        ),
    ]


def _data_lines(data: Mapping[str, Any]) -> str:
    lines = {
        ("# " if key in _WITHOUT_DEFAULT and key not in data else "") + _assignment(key, data.get(key, default)): note
        for key, (default, note) in _DATA.items()
    }
    return "\n".join(f"{line:<28}  # {note}" for line, note in lines.items())


def _assignment(key: str, value: Any) -> str:
    return tomli_w.dumps({key: value}).rstrip("\n")
