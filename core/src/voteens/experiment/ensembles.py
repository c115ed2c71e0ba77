"""`[[ensembles]]` and `[optimizers]`: each entry is a combiner, or an encoding searched by an optimizer."""

from collections.abc import Mapping, Sequence
from typing import Any

from voteens.base.names import NAME_RULE, is_valid_name
from voteens.experiment.schema import EnsembleSettings, Table
from voteens.plugins.bundled import BUNDLED
from voteens.plugins.checking import Key, SettingsChecker
from voteens.plugins.component import Component
from voteens.voting.search import ENCODING_START, RANDOM_START, EncodingSearch, Objective, Pick
from voteens.voting.vote import VoteSpec

_DEFAULT_START = EnsembleSettings().optimizer
_WITHOUT_STARTS = ("binary", "real", "sparse")
_KEYS_OF_A_SEARCH = ("encoding", "optimizer", "encoding_params", "objectives", "start", "pick", "evaluations")
_DEFAULT_OBJECTIVES: dict[int, tuple[Objective, ...]] = {1: ("f1",), 2: ("recall", "precision")}


def resolve_ensembles(
    entries: Sequence[Table], shared: Mapping[str, Table], checker: SettingsChecker, budget: int | None = None
) -> list[VoteSpec]:
    """`shared` is the `[optimizers]` table, and `budget` the evaluations of each search that does not give its own."""
    registry = checker.registry
    for name, params in shared.items():
        # Settings may be kept for an optimizer that is not installed here; a misspelt name is still a fault.
        if name in registry.of_kind("optimizer") or name not in BUNDLED["optimizer"]:
            checker.component("optimizer", name, params, ("optimizers", name), ("optimizers", name))
    entries = [{"evaluations": budget} | each if budget and "combiner" not in each else each for each in entries]
    found = (_ensemble(entry, shared, ("ensembles", index), checker) for index, entry in enumerate(entries))
    return [ensemble for ensemble in found if ensemble]


def _ensemble(entry: Table, shared: Mapping[str, Table], key: Key, checker: SettingsChecker) -> VoteSpec | None:
    settings = checker.instance(EnsembleSettings, entry, key)
    if settings is None:
        return None
    name = settings.name or settings.combiner or f"{settings.optimizer}-{settings.encoding}"
    if settings.name and not is_valid_name(name):
        checker.fault((*key, "name"), f"'{name}' cannot name a file: {NAME_RULE}.")
    if settings.combiner is None:
        search = _search(settings, shared, key, checker)
        return search.spec(name) if search else None
    for field in (field for field in _KEYS_OF_A_SEARCH if field in entry):
        checker.fault(
            (*key, field), "a combiner takes the place of an encoding and an optimizer. Remove one or the other."
        )
    combiner = checker.component("combiner", settings.combiner, settings.params, (*key, "combiner"), (*key, "params"))
    return VoteSpec.of_combiner(name, combiner) if combiner else None


def _search(
    settings: EnsembleSettings, shared: Mapping[str, Table], key: Key, checker: SettingsChecker
) -> EncodingSearch | None:
    def optimizer_named(field: str, plugin: str, given: Table) -> Component[Any] | None:
        first_fault = len(checker.faults)
        found = checker.component("optimizer", plugin, shared.get(plugin, {}) | given, (*key, field), (*key, "params"))
        # A fault in the shared table has been reported there.
        inherited = [(*key, "params", param) for param in shared.get(plugin, {}) if param not in given]
        checker.faults[first_fault:] = [f for f in checker.faults[first_fault:] if f[0][:4] not in inherited]
        return found

    encoding = checker.component(
        "encoding", settings.encoding, settings.encoding_params, (*key, "encoding"), (*key, "encoding_params")
    )
    optimizer = optimizer_named("optimizer", settings.optimizer, settings.params)
    if not (encoding and optimizer):
        return None

    has_start = encoding.value.has_loss and _DEFAULT_START in checker.registry.of_kind("optimizer")
    own_start = RANDOM_START if encoding.name in _WITHOUT_STARTS else ENCODING_START
    start_name = settings.start or (_DEFAULT_START if has_start else own_start)
    start = (
        None
        if start_name in (RANDOM_START, ENCODING_START, optimizer.name)
        else optimizer_named("start", start_name, {})
    )
    for field, component in (("optimizer", optimizer), ("start", start)):
        if component and component.value.needs_loss and not encoding.value.has_loss:
            message = f"'{component.name}' needs a smooth loss, which the encoding '{encoding.name}' does not have."
            checker.fault((*key, field), f'{message} Use encoding = "span", or an optimizer that searches.')
    if start and start.value.objective_count != 1:
        checker.fault((*key, "start"), f"'{start.name}' returns a front. Start from an optimizer of one objective.")
    objectives, uses_starts = _objectives(settings, optimizer, key, checker), start_name == ENCODING_START
    return EncodingSearch(encoding, optimizer, objectives, start, settings.pick, uses_starts, settings.evaluations)


def _objectives(
    settings: EnsembleSettings, optimizer: Component[Any], key: Key, checker: SettingsChecker
) -> tuple[Objective, ...]:
    count = optimizer.value.objective_count
    given = (settings.objectives,) if isinstance(settings.objectives, str) else settings.objectives
    objectives = _DEFAULT_OBJECTIVES[count] if given is None else given
    if not len(set(objectives)) == len(objectives) == count:
        wanted = "one" if count == 1 else "two different ones"
        checker.fault((*key, "objectives"), f"'{optimizer.name}' takes {wanted} of recall, precision and f1.")
    elif optimizer.value.needs_loss and objectives != _DEFAULT_OBJECTIVES[count]:
        checker.fault((*key, "objectives"), f"'{optimizer.name}' fits the encoding's own loss. Remove this key.")
    if count == 1 and settings.pick != Pick():
        installed = checker.registry.of_kind("optimizer").items()
        able = " or ".join(name for name, plugin in installed if plugin.value.objective_count == 2)
        message = f"'{optimizer.name}' finds one solution, not a front to pick from. Use {able or 'one that does'}."
        checker.fault((*key, "pick"), message)
    return objectives
