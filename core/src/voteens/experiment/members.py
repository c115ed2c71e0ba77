"""`[[classifiers]]`: each entry, or each combination of its grid, is one classifier to fit."""

import copy
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from voteens.base.limits import MAX_GRID_MEMBERS
from voteens.base.names import NAME_RULE, is_valid_name
from voteens.corpus.labels import Scheme
from voteens.corpus.nesting import DEFAULT_VIEWS, View
from voteens.experiment.file import split_key
from voteens.experiment.schema import ClassifierSettings, Table
from voteens.interfaces.classifier import OutsideClassifier
from voteens.interfaces.feature_set import FeatureSet
from voteens.plugins.bundled import BUNDLED
from voteens.plugins.checking import Key, SettingsChecker
from voteens.plugins.component import Component

PAPER_FEATURES = "paper"


@attrs.frozen
class MemberSpec:
    name: str
    classifier: Component[Any]
    features: Mapping[str, Component[FeatureSet]]
    labels: Scheme
    views: tuple[View, ...] = DEFAULT_VIEWS
    """What it learns of entities that nest."""

    @property
    def is_outside(self) -> bool:
        return hasattr(type(self.classifier.value), OutsideClassifier.output.__name__)

    def settings(self) -> dict[str, Any]:
        """All but the name, as it would be typed, with every default spelt out."""
        params = self.classifier.params()
        return self._settings(params | {name: v for name, v in self._implied_params().items() if name not in params})

    def seed_settings(self) -> dict[str, Any]:
        """What its seed is drawn from, which is the same whether an implied parameter is typed or not."""
        implied = self._implied_params()
        return self._settings({name: v for name, v in self.classifier.params().items() if v != implied.get(name)})

    def _implied_params(self) -> dict[str, Any]:
        return dict(getattr(self.classifier.value, "implied_params", dict)())

    def _settings(self, params: dict[str, Any]) -> dict[str, Any]:
        features = {PAPER_FEATURES: False} | {name: component.params() for name, component in self.features.items()}
        labels = {} if self.labels == "plain" else {"labels": self.labels}
        views = {} if self.views == DEFAULT_VIEWS else {"views": list(self.views)}
        return {"plugin": self.classifier.name, **labels, **views, "features": features, "params": params}


def resolve_members(entries: Sequence[Table], labels: Scheme, checker: SettingsChecker) -> list[MemberSpec]:
    grids = [_axes(entry.get("grid", {}), ("classifiers", i, "grid"), checker) for i, entry in enumerate(entries)]
    total = sum(math.prod(map(len, axes.values())) for grid in grids for axes in grid)
    if total > MAX_GRID_MEMBERS:
        message = f"the grids make {total:,} members, over the limit of {MAX_GRID_MEMBERS:,}. List fewer values."
        checker.fault(("classifiers", 0), message)
        return []
    members, numbers = [], Counter[str]()
    for index, (entry, grid) in enumerate(zip(entries, grids, strict=True)):
        combinations = [dict(zip(a, values, strict=True)) for a in grid for values in itertools.product(*a.values())]
        for combination in combinations:
            first_fault = len(checker.faults)
            member = resolve_member(_with_grid_values(entry, combination), labels, ("classifiers", index), checker)
            checker.faults[first_fault:] = [
                (_in_grid(key, combination), message) for key, message in checker.faults[first_fault:]
            ]
            if member and (len(combinations) > 1 or "name" not in entry):
                numbers[member.name] += 1
                member = attrs.evolve(member, name=f"{member.name}-{numbers[member.name]}")
            members += [member] if member else []
    return members


def resolve_member(table: Table, labels: Scheme, key: Key, checker: SettingsChecker) -> MemberSpec | None:
    settings = checker.instance(ClassifierSettings, table, key, other_keys=["grid"])
    if settings is None:
        return None
    name = settings.name or settings.plugin
    classifier = checker.component("classifier", settings.plugin, settings.params, (*key, "plugin"), (*key, "params"))
    if classifier and not is_valid_name(name):
        checker.fault((*key, "name"), f"'{name}' cannot name a file: {NAME_RULE}.")
    features = dict(_feature_sets(settings.features, (*key, "features"), checker))
    scheme = labels if labels == "plain" else settings.labels or labels
    return MemberSpec(name, classifier, dict(sorted(features.items())), scheme, settings.views) if classifier else None


def _feature_sets(table: Table, key: Key, checker: SettingsChecker) -> Iterator[tuple[str, Component[FeatureSet]]]:
    """A key that names a feature set adds it. The other keys are parameters of the paper's set."""
    installed = checker.registry.of_kind("feature_set")
    paper = checker.registry.find("feature_set", PAPER_FEATURES)
    own_keys, known = attrs.fields_dict(paper.value), {*installed, *BUNDLED["feature_set"]}
    named = {k: v for k, v in table.items() if k not in own_keys and (k in known or isinstance(v, dict))}
    loose = {name: value for name, value in table.items() if name not in named}
    paper_table = named.pop(PAPER_FEATURES, True)
    if paper_table is not False:
        merged = loose if paper_table is True else paper_table | loose if isinstance(paper_table, dict) else paper_table
        if (value := checker.instance(paper.value, merged, key, other_keys=list(installed))) is not None:
            yield PAPER_FEATURES, Component(paper, value)
    elif loose:
        checker.fault((*key, next(iter(loose))), "this sets the paper's features, which paper = false turns off.")
    for name, params in named.items():
        if params is not False:
            where = (*key, name)
            if found := checker.component("feature_set", name, {} if params is True else params, where, where):
                yield name, found


def _axes(grid: Any, key: Key, checker: SettingsChecker) -> list[dict[tuple[str, ...], list[Any]]]:
    """A grid is one table of axes, or a list of such tables."""
    tables = grid if isinstance(grid, list) and grid else [grid]
    if not all(isinstance(table, dict) for table in tables):
        checker.fault(key, 'expected a table such as { "params.c2" = [0.1, 1] }, or a list of them.')
        return [{}]
    return [dict(_flattened(table, (), key, checker)) for table in tables]


def _flattened(
    table: Table, prefix: tuple[str, ...], key: Key, checker: SettingsChecker
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for name, values in table.items():
        path = (*prefix, *split_key(name))
        if isinstance(values, dict):  # An unquoted dotted key.
            yield from _flattened(values, path, key, checker)
        elif not path or path[0] not in ("features", "params", "labels", "views", "plugin"):
            checker.fault((*key, name), f'a grid key says where it belongs: "features.{name}" or "params.{name}".')
        elif not (isinstance(values, list) and values):
            checker.fault((*key, name), "expected a list of one or more values to try.")
        else:
            yield path, values


def _with_grid_values(entry: Table, combination: Mapping[tuple[str, ...], Any]) -> Table:
    table = copy.deepcopy({name: value for name, value in entry.items() if name != "grid"})
    for (*parents, last), value in combination.items():
        node = table
        for parent in parents:
            if not isinstance(node.get(parent), dict):
                node[parent] = {}
            node = node[parent]
        node[last] = copy.deepcopy(value)
    return table


def _in_grid(key: Key, combination: Mapping[tuple[str, ...], Any]) -> Key:
    """Point at the grid when the faulty value came from it."""
    from_grid = any(key[2 : 2 + len(path)] == path for path in combination)
    return (*key[:2], "grid", *key[2:]) if from_grid else key
