"""The runs that a study will make, all checked before any is trained."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from typing import Any

import attrs

from voteens import Corpus, Notice, VoteensError, rehearse

BASE = "base"
MAX_RUNS = 10_000
MAX_NAME_LENGTH = 60
_LEAVE_OUT = "leave_out"
_MEMBER_SECTIONS = ("classifiers", "recognizers")

Settings = dict[str, Any]


@attrs.frozen
class Trial:
    variant: str
    size: float
    seed: int
    settings: Settings
    """The whole experiment, so that editing its file does not change a study that has begun."""
    fingerprint: str
    """Of the settings, the data and the code."""
    data_digest: str

    @property
    def folder(self) -> Path:
        """Within the study's folder. Any name gives one of its own, even where capitals make no difference."""
        plain = re.sub(r"[^a-z0-9_-]", "", self.variant.lower())
        if plain != self.variant:
            plain += f".{hashlib.sha256(self.variant.encode()).hexdigest()[:8]}"
        return Path("runs", f"size-{self.size:.15g}-seed-{self.seed}-{plain}")


def plan_trials(
    experiment: Path | Settings,
    overrides: Sequence[str],
    variants: Mapping[str, Sequence[str]],
    sizes: Sequence[float],
    seeds: int,
    notify: Callable[[Notice], None],
    progress: Callable[[str, int, int], None],
) -> list[Trial]:
    """In the order in which to run them: a whole seed at a time, so that an unfinished study can be compared."""
    variants = {BASE: (), **variants}
    _check_design(list(variants), sizes, seeds)
    base, splits, _ = rehearse(experiment, overrides=overrides)
    if "test" not in splits:
        raise VoteensError("a study scores every run on one test set, and there is none. Add --set data.test=0.2")
    letters, test_seed = "".join(splits["test"].text.tokens), base["data"].get("test_seed", base["seed"])
    by_variant = {}
    for name, assignments in variants.items():
        with _blaming(f"the variant '{name}'"):
            by_variant[name] = _settings_of(experiment, overrides, assignments, base)
    design = list(product(range(seeds), sorted(map(float, set(sizes))) or [base["data"]["share"]], variants))
    trials: list[Trial] = []
    for seed, size, name in design:
        progress("Checking", len(trials), len(design))
        own = {"seed": seed, "data.share": size}
        own |= {"data.test_seed": test_seed} if isinstance(base["data"]["test"], float) else {}
        with _blaming(f"the variant '{name}' at size {size:g} and seed {seed}"):
            settings, splits, fingerprint = rehearse(by_variant[name], overrides=own)
            if "test" not in splits or "".join(splits["test"].text.tokens) != letters:
                raise VoteensError("its test set is not that of the others. Give data.test as a file, and keep to it.")
        if name == BASE:
            gold = splits["test"].entities.type_counts(), settings["data"]["nested"]
        elif gold != (splits["test"].entities.type_counts(), settings["data"]["nested"]):
            notify(
                Notice(f"the variant '{name}' is scored on other entities than {BASE}, so its task is not the same.")
            )
        trials.append(Trial(name, size, seed, settings, fingerprint, digest_of(splits)))
    progress("Checking", len(design), len(design))
    return trials


def digest_of(splits: Mapping[str, Corpus]) -> str:
    content = {name: (corpus.text.tokens, list(corpus.entities)) for name, corpus in splits.items()}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


@contextmanager
def _blaming(culprit: str) -> Iterator[None]:
    try:
        yield
    except VoteensError as error:
        raise VoteensError(f"{culprit}: {error}") from None


def _check_design(names: Sequence[str], sizes: Sequence[float], seeds: int) -> None:
    if seeds < 1:
        raise VoteensError(f"the number of seeds must be at least 1, not {seeds}.")
    for size in sizes:
        if not 0 < size <= 1:
            raise VoteensError(f"a size is a share of the training data, above 0 and up to 1. It cannot be {size:g}.")
    for name in names:
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise VoteensError(f"{name!r} cannot name a variant. Use 1 to {MAX_NAME_LENGTH} printable characters.")
    if (count := seeds * max(len(sizes), 1) * len(names)) > MAX_RUNS:
        raise VoteensError(f"that makes {count:,} runs, over the limit of {MAX_RUNS:,}. Ask for fewer.")


def _settings_of(
    experiment: Path | Settings, overrides: Sequence[str], assignments: Sequence[str], base: Settings
) -> Settings:
    if not assignments:
        return base
    left_out, changes = [], []
    for assignment in assignments:
        key, _, value = (part.strip() for part in assignment.partition("="))
        if key == _LEAVE_OUT:
            left_out += [name.strip(" \"'[]") for name in value.split(",")]
        elif key in ("seed", "data.share", "data.test_seed"):
            raise VoteensError(f"the study itself sets {key}. Use --seeds and --sizes.")
        else:
            changes.append(assignment)
    settings = rehearse(experiment, overrides=[*overrides, *changes])[0] if changes else base
    return _without(left_out, settings)


def _without(patterns: Sequence[str], settings: Settings) -> Settings:
    members = {section: settings.get(section, []) for section in _MEMBER_SECTIONS}
    names = [entry["name"] for entries in members.values() for entry in entries]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise VoteensError(f"there is no member '{pattern}' to leave out. Choose from: {', '.join(names)}.")
    kept = {
        section: [entry for entry in entries if not any(fnmatchcase(entry["name"], each) for each in patterns)]
        for section, entries in members.items()
    }
    if members["recognizers"] and not kept["recognizers"]:  # There are no answers left for a classifier to read.
        kept["classifiers"] = [
            entry | {"features": entry["features"] | {"recognizers": False}} for entry in kept["classifiers"]
        ]
    return settings | kept
