"""`[[ensembles]]` and `[optimizers]`: each entry is one encoding searched by one optimizer."""

from collections.abc import Mapping, Sequence
from typing import Any

from voteens.experiment.component import Component
from voteens.experiment.schema import EnsembleSettings, Table
from voteens.experiment.structuring import Key, Structurer
from voteens.names import NAME_RULE, is_valid_name
from voteens.registry import BUNDLED
from voteens.voting.ensemble import RANDOM_START, Ensemble, Objective, Pick

_DEFAULT_START = "lbfgs"
_DEFAULT_OBJECTIVES: dict[int, tuple[Objective, ...]] = {1: ("f1",), 2: ("recall", "precision")}


def resolve_ensembles(entries: Sequence[Table], shared: Mapping[str, Table], structurer: Structurer) -> list[Ensemble]:
    """`shared` is the `[optimizers]` table."""
    registry = structurer.registry
    for name, params in shared.items():
        # Settings may be kept for an optimizer that is not installed here; a misspelt name is still a fault.
        if name in registry.of_kind("optimizer") or name not in BUNDLED["optimizer"]:
            structurer.component("optimizer", name, params, ("optimizers", name), ("optimizers", name))
    found = (_ensemble(entry, shared, ("ensembles", index), structurer) for index, entry in enumerate(entries))
    return [ensemble for ensemble in found if ensemble]


def _ensemble(entry: Table, shared: Mapping[str, Table], key: Key, structurer: Structurer) -> Ensemble | None:
    settings = structurer.instance(EnsembleSettings, entry, key)
    if settings is None:
        return None
    name = settings.name or f"{settings.optimizer}-{settings.encoding}"
    if settings.name and not is_valid_name(name):
        structurer.fault((*key, "name"), f"'{name}' cannot name a file: {NAME_RULE}.")

    def optimizer_named(field: str, plugin: str, own: Table) -> Component[Any] | None:
        first_fault = len(structurer.faults)
        found = structurer.component("optimizer", plugin, shared.get(plugin, {}) | own, (*key, field), (*key, "params"))
        # A fault in the shared table has been reported there.
        inherited = [(*key, "params", param) for param in shared.get(plugin, {}) if param not in own]
        structurer.faults[first_fault:] = [f for f in structurer.faults[first_fault:] if f[0][:4] not in inherited]
        return found

    encoding = structurer.component(
        "encoding", settings.encoding, settings.encoding_params, (*key, "encoding"), (*key, "encoding_params")
    )
    optimizer = optimizer_named("optimizer", settings.optimizer, settings.params)
    if not (encoding and optimizer):
        return None

    has_start = encoding.value.has_loss and _DEFAULT_START in structurer.registry.of_kind("optimizer")
    start_name = settings.start or (_DEFAULT_START if has_start else RANDOM_START)
    start = None if start_name in (RANDOM_START, optimizer.name) else optimizer_named("start", start_name, {})
    for field, component in (("optimizer", optimizer), ("start", start)):
        if component and component.value.needs_loss and not encoding.value.has_loss:
            message = f"'{component.name}' needs a smooth loss, which the encoding '{encoding.name}' does not have."
            structurer.fault((*key, field), f'{message} Use encoding = "span", or an optimizer that searches.')
    if start and start.value.objective_count != 1:
        structurer.fault((*key, "start"), f"'{start.name}' returns a front. Start from an optimizer of one objective.")
    return Ensemble(name, encoding, optimizer, _objectives(settings, optimizer, key, structurer), start, settings.pick)


def _objectives(
    settings: EnsembleSettings, optimizer: Component[Any], key: Key, structurer: Structurer
) -> tuple[Objective, ...]:
    count = optimizer.value.objective_count
    given = (settings.objectives,) if isinstance(settings.objectives, str) else settings.objectives
    objectives = _DEFAULT_OBJECTIVES[count] if given is None else given
    if not len(set(objectives)) == len(objectives) == count:
        wanted = "one" if count == 1 else "two different ones"
        structurer.fault((*key, "objectives"), f"'{optimizer.name}' takes {wanted} of recall, precision and f1.")
    elif optimizer.value.needs_loss and objectives != _DEFAULT_OBJECTIVES[count]:
        structurer.fault((*key, "objectives"), f"'{optimizer.name}' fits the encoding's own loss. Remove this key.")
    if count == 1 and settings.pick != Pick():
        message = f"'{optimizer.name}' finds one solution, not a front to pick from. Use nsga2 or amosa."
        structurer.fault((*key, "pick"), message)
    return objectives
