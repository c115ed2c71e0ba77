"""Finding the installed plugins. One that is broken spoils only the work that names it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal, Self, TypeAlias

import attrs
import pluggy

from voteens.base.errors import Notice, VoteensError, nearest_hint
from voteens.interfaces.hooks import INTERFACE_VERSION, Hooks
from voteens.interfaces.language import Language
from voteens.plugins.bundled import BUNDLED

Kind: TypeAlias = Literal[
    "classifier",
    "recognizer",
    "feature_set",
    "combiner",
    "encoding",
    "optimizer",
    "language",
    "format",
    "report",
    "command",
    "executor",
    "feeder",
    "step",
]

_REQUIRED: dict[Kind, tuple[str, ...]] = {
    "classifier": ("fit", "load"),
    "recognizer": ("fingerprint", "load"),
    "feature_set": ("fit", "features"),
    "combiner": ("needs_gold", "learn", "vote"),
    "encoding": ("has_loss", "space", "vote"),
    "optimizer": ("objective_count", "needs_loss", "optimize"),
    "language": (),
    "format": ("keeps_nesting", "read", "write"),
    "report": ("file_name", "render"),
    "command": ("run",),
    "executor": ("connect",),
    "feeder": ("open",),
    "step": (),
}

# A plugin with such a method is of its kind's other interface, and needs none of the above.
_INSTEAD: dict[Kind, tuple[str, ...]] = {"classifier": ("output",), "format": ("read_documents", "unpack")}


@attrs.frozen
class Plugin:
    kind: Kind
    name: str
    value: Any
    """A `Language`, or for every other kind an attrs class."""
    module: str
    distribution: str
    version: str

    @property
    def label(self) -> str:
        return f"the {self.kind.replace('_', ' ')} '{self.name}' ({self.distribution})"


@attrs.frozen
class Registry:
    plugins: tuple[Plugin, ...]
    failures: tuple[str, ...] = ()
    """A message for each entry point that could not be loaded."""

    @classmethod
    def discover(cls, points: Iterable[EntryPoint] | None = None) -> Self:
        plugins: list[Plugin] = []
        failures: list[str] = []
        manager = pluggy.PluginManager("voteens")
        manager.add_hookspecs(Hooks)
        # Each asking parses the distribution's metadata anew, and one may have dozens of entry points.
        describe = cache(lambda distribution: (distribution.name, distribution.version))
        for point in entry_points(group="voteens") if points is None else points:
            distribution, version = describe(point.dist) if point.dist else (point.name, "")
            try:
                plugins += [Plugin(*found, point.module, distribution, version) for found in _offered(point, manager)]
            except (Exception, SystemExit) as error:  # A stranger's code can raise anything.
                reason = error if isinstance(error, VoteensError) else f"{type(error).__name__}: {error}"
                failures.append(f"the plugin '{point.name}' of {distribution} {version} is not usable: {reason}")
            # One plugin at a time, so that a fault is pinned on the one that has it.
            for registered in manager.get_plugins():
                manager.unregister(registered)
        return cls(tuple(sorted(plugins, key=lambda plugin: (plugin.name, plugin.distribution))), tuple(failures))

    def of_kind(self, kind: Kind) -> dict[str, Plugin]:
        """The usable plugins of a kind, by name."""
        return {p.name: p for p in self.plugins if p.kind == kind and len(self._named(kind, p.name)) == 1}

    def offered(self, kind: Kind, method: str) -> Any:
        """An optional method, from the first plugin of this kind that has it; or else None."""
        return next(filter(None, (getattr(each.value, method, None) for each in self.of_kind(kind).values())), None)

    def step(self, name: str) -> Any:
        """That step of the pipeline, or None if no plugin offers it."""
        return self._steps.get(name)

    @cached_property
    def _steps(self) -> dict[str, Any]:
        return {name: plugin.value() for name, plugin in self.of_kind("step").items()}

    def find(self, kind: Kind, name: str) -> Plugin:
        if len(found := self._named(kind, name)) == 1:
            return found[0]
        raise VoteensError(self.why_missing(kind, name))

    def why_missing(self, kind: Kind, name: str) -> str:
        if found := self._named(kind, name):
            return _clash(found)
        if folders := BUNDLED.get(kind, {}).get(name):
            paths = " ".join(f"./plugins/{folder}" for folder in folders.split())
            hint = f"Install it from the voteens source folder: pip install {paths}"
        else:
            hint = nearest_hint(name, self.of_kind(kind))
        failures = "".join(f" Note that {failure}." for failure in self.failures)
        return f"no {kind.replace('_', ' ')} named '{name}' is installed.{failures} {hint}"

    def language(self, name: str | None) -> Language:
        language: Language = self.find("language", name).value if name else Language()
        return language

    def notices(self) -> list[Notice]:
        clashes = {_clash(found) for p in self.plugins if len(found := self._named(p.kind, p.name)) > 1}
        return [Notice(message) for message in (*self.failures, *sorted(clashes))]

    def _named(self, kind: Kind, name: str) -> list[Plugin]:
        return [plugin for plugin in self.plugins if (plugin.kind, plugin.name) == (kind, name)]


def _clash(plugins: list[Plugin]) -> str:
    distributions = " and ".join(plugin.distribution for plugin in plugins)
    kind = plugins[0].kind.replace("_", " ")
    return f"the {kind} '{plugins[0].name}' is provided by both {distributions}. Uninstall one of them to use it."


def _offered(point: EntryPoint, manager: pluggy.PluginManager) -> Iterator[tuple[Kind, str, Any]]:
    module = point.load()
    declared = getattr(module, "VOTEENS_INTERFACE", None)
    if declared is None:
        raise VoteensError(f"it does not declare its interface version. Add VOTEENS_INTERFACE = {INTERFACE_VERSION}")
    if declared != INTERFACE_VERSION:
        raise VoteensError(
            f"it was written for interface version {declared!r}, and this voteens has version {INTERFACE_VERSION}. "
            "Upgrade the older of the two"
        )
    manager.register(module, point.name)
    manager.check_pending()
    if not manager.get_hookcallers(module):
        raise VoteensError("it offers nothing. Put @voteens.hookimpl on a function such as voteens_classifiers")
    for kind in _REQUIRED:
        for offered in getattr(manager.hook, f"voteens_{kind}s")():
            if not isinstance(offered, Mapping):
                raise VoteensError(f"voteens_{kind}s must return a dict from names to plugins")
            for name, value in offered.items():
                _check_shape(kind, name, value)
                yield kind, name, value


def _check_shape(kind: Kind, name: str, value: Any) -> None:
    if kind == "language":
        if not isinstance(value, Language):
            raise VoteensError(f"the language '{name}' must be a voteens.Language")
    elif not (isinstance(value, type) and attrs.has(value)):
        raise VoteensError(f"the {kind} '{name}' must be an attrs class")
    elif not any(hasattr(value, method) for method in _INSTEAD.get(kind, ())) and (
        missing := [member for member in _REQUIRED[kind] if not hasattr(value, member)]
    ):
        raise VoteensError(f"the {kind} '{name}' lacks {', '.join(missing)}")
