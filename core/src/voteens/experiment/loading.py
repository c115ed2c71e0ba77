"""From a file to an experiment that is known to be runnable."""

from collections import Counter
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import attrs

from voteens.errors import VoteensError, nearest_hint
from voteens.experiment.component import as_settings
from voteens.experiment.ensembles import resolve_ensembles
from voteens.experiment.members import MemberSpec, resolve_members
from voteens.experiment.schema import DataSettings, TopSettings, TuningSettings
from voteens.experiment.source import PATH_HINT, Source
from voteens.experiment.structuring import Structurer
from voteens.files import InputFile, read_file
from voteens.labels import Scheme
from voteens.names import BASELINE_NAMES
from voteens.reading import find_files
from voteens.registry import Plugin, Registry
from voteens.voting.ensemble import Ensemble

SPLITS = ("train", "dev", "test")


@attrs.frozen
class Experiment:
    seed: int
    labels: Scheme
    data: DataSettings
    files: Mapping[str, list[Path]]
    """For each split that is not a share of the training data."""
    language: Plugin | None
    members: tuple[MemberSpec, ...]
    ensembles: tuple[Ensemble, ...]
    tuning: TuningSettings

    def settings(self) -> dict[str, Any]:
        """An experiment file for the same run, with grids expanded and every default spelt out."""
        starts = {each.start.name: each.start.params() for each in self.ensembles if each.start}
        return {
            "seed": self.seed,
            **({} if self.labels == "plain" else {"labels": self.labels}),
            "data": as_settings(self.data),
            "classifiers": [{"name": member.name, **member.settings()} for member in self.members],
            "ensembles": [{"name": ensemble.name, **ensemble.settings()} for ensemble in self.ensembles],
            "optimizers": starts,
            "tuning": as_settings(self.tuning),
        }

    def plugins(self) -> list[Plugin]:
        components = [c for m in self.members for c in (m.classifier, *m.features.values())]
        components += [c for e in self.ensembles for c in (e.encoding, e.optimizer, e.start) if c]
        plugins = [component.plugin for component in components] + ([self.language] if self.language else [])
        return list({(plugin.kind, plugin.name): plugin for plugin in plugins}.values())


def load_experiment(
    path: Path, overrides: Mapping[str, Any] | None = None, registry: Registry | None = None
) -> Experiment:
    """Raises one VoteensError that lists every fault."""
    source = Source.read(path, overrides or {})
    structurer = Structurer(registry or Registry.discover())
    top = structurer.instance(TopSettings, source.table, ()) or TopSettings()
    # A stand-in for a missing or faulty `train` lets the other keys be checked.
    data = structurer.instance(DataSettings, top.data, ("data",))
    data = data or Structurer(structurer.registry).instance(DataSettings, top.data | {"train": []}, ())
    assert data is not None
    base = Path() if source.is_overridden(("data", "root")) else path.parent
    root = base / Path(data.root).expanduser() if data.root.startswith("~/") else base / data.root
    structurer.open_file = cache(partial(_open_under, root))

    files = _split_files(data, root, structurer)
    language = _language(data, structurer)
    labels: Scheme = "plain" if data.task == "tokens" else top.labels
    members = resolve_members(top.classifiers, labels, structurer)
    ensembles = resolve_ensembles(top.ensembles, top.optimizers, structurer)
    if not source.table.get("classifiers"):
        structurer.fault(("classifiers",), 'there are none. Add [[classifiers]] and under it, say, plugin = "crf".')
    data = attrs.evolve(data, root=str(root.absolute()))
    experiment = Experiment(top.seed, labels, data, files, language, tuple(members), tuple(ensembles), top.tuning)
    _check_whole(experiment, structurer)

    if faults := list(dict.fromkeys(source.describe(*fault) for fault in structurer.faults)):
        heading = [f"{len(faults)} faults in the experiment:"] if len(faults) > 1 else []
        raise VoteensError("\n  ".join(heading + faults))
    return experiment


def _refuse_escapes(name: str) -> None:
    if any(character < " " for character in name):
        raise VoteensError(f"{name!r} holds a tab or another control character. {PATH_HINT}")


def _open_under(root: Path, name: str) -> InputFile:
    _refuse_escapes(name)
    found = find_files(root, [name])
    if len(found) > 1:
        raise VoteensError(f"'{name}' matches {len(found)} files. Name one.")
    return InputFile(name, read_file(found[0]).content)


def _split_files(data: DataSettings, root: Path, structurer: Structurer) -> dict[str, list[Path]]:
    try:
        _refuse_escapes(data.root)
        if not root.is_dir():
            raise VoteensError(f"there is no folder {root}. Set it here, or with --set data.root=FOLDER.")
    except (VoteensError, OSError) as error:
        structurer.fault(("data", "root"), str(error))
        return {}
    files: dict[str, list[Path]] = {}
    for split in SPLITS:
        given = getattr(data, split)
        patterns = [given] if isinstance(given, str) else given if isinstance(given, tuple) else []
        for pattern in patterns:
            try:
                _refuse_escapes(pattern)
                if not pattern.strip():
                    raise VoteensError(
                        "the path is empty. Name a file" + ("." if split == "train" else ", or write 0.")
                    )
                files[split] = list(dict.fromkeys([*files.get(split, []), *find_files(root, [pattern])]))
            except VoteensError as error:
                structurer.fault(("data", split), str(error))
    if data.train == () and not any(key[:2] == ("data", "train") for key, _ in structurer.faults):
        structurer.fault(("data", "train"), "the list is empty. Name a file, a folder or a glob.")
    return files


def _language(data: DataSettings, structurer: Structurer) -> Plugin | None:
    if data.language is None:
        for key in ("tagset", "rules"):
            if getattr(data, key):
                structurer.fault(("data", key), "this comes from a language. Set data.language too.")
        return None
    try:
        plugin = structurer.registry.find("language", data.language)
    except VoteensError as error:
        structurer.fault(("data", "language"), str(error))
        return None
    wanted = [("tagset", "tagset", data.tagset, plugin.value.tagsets)] if data.tagset else []
    for key, noun, name, offered in wanted + [("rules", "rule", rule, plugin.value.rules) for rule in data.rules]:
        if name not in offered:
            structurer.fault(("data", key), f"{plugin.name} has no {noun} '{name}'. {nearest_hint(name, offered)}")
    return plugin


def _check_whole(experiment: Experiment, structurer: Structurer) -> None:
    """The faults that no one key has alone."""
    data, members = experiment.data, experiment.members
    names = [*BASELINE_NAMES, *(system.name for system in members), *(system.name for system in experiment.ensembles)]
    counts = Counter(name.casefold() for name in names)
    for section, systems in (("classifiers", members), ("ensembles", experiment.ensembles)):
        for system in systems:
            if counts[system.name.casefold()] > 1:
                clash = "is a baseline's name" if system.name in BASELINE_NAMES else "names more than one system"
                structurer.fault((section, 0), f"'{system.name}' {clash}. Give each a name of its own.")
    # A fit's variants are known only once it is trained, so those are checked then.
    if (wanted := experiment.tuning.select) and wanted.partition(".")[0] not in names and not structurer.faults:
        structurer.fault(("tuning", "select"), f"no system is named '{wanted}'. {nearest_hint(wanted, names)}")
    if sum(share for share in (data.dev, data.test) if isinstance(share, float)) >= 1:
        structurer.fault(("data", "test"), "the dev and test shares leave nothing to train on. Make them smaller.")
    if data.task == "tokens" and (data.tagset or data.rules or "O" in data.map.values()):
        structurer.fault(("data", "task"), "every token keeps a label, so remove tagset, rules and any map to O.")
    if not data.dev and experiment.tuning.folds == 1 and (experiment.ensembles or len(members) > 1):
        structurer.fault(("data", "dev"), "there is nothing to tune on. Give a dev set, or set tuning.folds above 1.")
    if any(member.is_outside for member in members):
        for split, given in (("dev", data.dev), ("test", data.test or "none")):
            if isinstance(given, float):
                structurer.fault(("data", split), f"outside outputs need the {split} set as a file of its own.")
    if data.format:
        structurer.component("format", data.format, {}, ("data", "format"), ("data", "format"))
