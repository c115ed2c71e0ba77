"""From a file to an experiment that is known to be runnable."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import attrs

from voteens.base.errors import VoteensError, nearest_hint
from voteens.base.files import InputFile, read_file
from voteens.base.names import BASELINE_NAMES
from voteens.base.paths import find_files
from voteens.corpus.labels import Scheme
from voteens.experiment.ensembles import resolve_ensembles
from voteens.experiment.file import PATH_HINT, ExperimentFile
from voteens.experiment.members import MemberSpec, resolve_members
from voteens.experiment.recognizers import FROM_PYTHON, RecognizerSpec, resolve_recognizers
from voteens.experiment.schema import DataSettings, Table, TopSettings, TuningSettings
from voteens.features.recognized import FEATURE_SET
from voteens.plugins.checking import Key, SettingsChecker
from voteens.plugins.component import Component, as_settings
from voteens.plugins.registry import Plugin, Registry
from voteens.voting.vote import VoteSpec

SPLITS = ("train", "dev", "test")


@attrs.frozen
class Experiment:
    seed: int
    labels: Scheme
    data: DataSettings
    files: Mapping[str, list[Path]]
    """The files of each split that is not a share of the training data."""
    language: Plugin | None
    members: tuple[MemberSpec, ...]
    ensembles: tuple[VoteSpec, ...]
    tuning: TuningSettings
    recognizers: tuple[RecognizerSpec, ...] = ()
    related: tuple["Experiment", ...] = ()

    def settings(self) -> dict[str, Any]:
        """An experiment file for the same run, with grids expanded and every default spelt out."""
        starts = {t.name: t.params() for each in self.ensembles for t in each.tools if t.name == each.settings["start"]}
        recognizers = [{"name": each.name, **each.settings()} for each in self.recognizers]
        classifiers: list[Table] = [{"name": member.name, **member.settings()} for member in self.members]
        for entry in classifiers if recognizers else ():
            entry["features"].setdefault(FEATURE_SET, False)
        return {
            "seed": self.seed,
            **({} if self.labels == "plain" else {"labels": self.labels}),
            "data": as_settings(self.data),
            "classifiers": classifiers,
            **({"recognizers": recognizers} if recognizers else {}),
            "ensembles": [{"name": ensemble.name, **ensemble.settings} for ensemble in self.ensembles],
            "optimizers": starts,
            "tuning": as_settings(self.tuning),
        }

    def components(self) -> list[Component[Any]]:
        components = [c for m in self.members for c in (m.classifier, *m.features.values())]
        components += [c for e in self.ensembles for c in (e.voter, *e.tools)]
        return components + [each.plugin for each in self.recognizers if each.plugin]

    def plugins(self) -> list[Plugin]:
        plugins = [component.plugin for component in self.components()] + ([self.language] if self.language else [])
        return list({(plugin.kind, plugin.name): plugin for plugin in plugins}.values())


def load_experiment(
    source: Path | Table,
    overrides: Mapping[str, Any] | Sequence[str] | None = None,
    registry: Registry | None = None,
    from_python: Collection[str] = (),
) -> Experiment:
    """Raises one VoteensError that lists every fault. `from_python` names the recognizers that the caller passes."""
    file = ExperimentFile.read(source, overrides or ())
    checker = SettingsChecker(registry or Registry.discover())
    top = checker.instance(TopSettings, file.table, ()) or TopSettings()
    # A stand-in for a missing or faulty `train` lets the other keys be checked.
    data = checker.instance(DataSettings, top.data, ("data",))
    data = data or SettingsChecker(checker.registry).instance(DataSettings, top.data | {"train": []}, ())
    assert data is not None
    base = Path() if file.is_overridden(("data", "root")) else file.path.parent
    root = base / Path(data.root).expanduser() if data.root.startswith("~/") else base / data.root
    checker.open_file = cache(partial(_open_under, root))

    files = _split_files(data, root, checker)
    language = _language(data, checker)
    related = tuple(_related(data, root, checker)) if files else ()
    labels: Scheme = "plain" if data.task == "tokens" else top.labels
    named = [entry.get("name") for entry in top.recognizers if entry.get("plugin") == FROM_PYTHON]
    unlisted = [{"plugin": FROM_PYTHON, "name": name} for name in from_python if name not in named]
    recognizers = tuple(resolve_recognizers([*top.recognizers, *unlisted], checker))
    shared: Table = ({FEATURE_SET: {}} if recognizers else {}) | top.features
    members = resolve_members([_with_features(shared, each) for each in top.classifiers], labels, checker)
    checker.faults[:] = [(_where_typed(key, top), message) for key, message in checker.faults]
    ensembles = resolve_ensembles(top.ensembles, top.optimizers, checker, top.tuning.evaluations)
    if not (file.table.get("classifiers") or file.table.get("recognizers") or from_python):
        checker.fault(("classifiers",), "there are none. Add [[classifiers]], or have `voteens init` write them.")
    data = attrs.evolve(data, root=str(root.absolute()))
    experiment = Experiment(
        top.seed, labels, data, files, language, tuple(members), tuple(ensembles), top.tuning, recognizers, related
    )
    _check_whole(experiment, checker)

    if faults := list(dict.fromkeys(file.describe(*fault) for fault in checker.faults)):
        heading = [f"{len(faults)} faults in the experiment:"] if len(faults) > 1 else []
        raise VoteensError("\n  ".join(heading + faults))
    return experiment


def _with_features(shared: Table, entry: Table) -> Table:
    """A classifier has the experiment's `[features]` and the recognizers' answers, unless it says otherwise."""
    features = entry.get("features", {})
    return entry | {"features": shared | features} if isinstance(features, dict) else entry


def _where_typed(key: Key, top: TopSettings) -> Key:
    match key:
        case ("classifiers", int(at), "features", str(name), *_) if name in top.features:
            return key if name in top.classifiers[at].get("features", {}) else key[2:]
    return key


def _refuse_escapes(name: str) -> None:
    if any(character < " " for character in name):
        raise VoteensError(f"{name!r} holds a tab or another control character. {PATH_HINT}")


def _open_under(root: Path, name: str) -> InputFile:
    _refuse_escapes(name)
    found = find_files(root, [name])
    found = [each for each in found if each.name == "model.voteens"] or found  # A run folder stands for its model.
    if len(found) > 1:
        raise VoteensError(f"'{name}' matches {len(found)} files. Name one.")
    return InputFile(name, read_file(found[0]).content)


def _split_files(data: DataSettings, root: Path, checker: SettingsChecker) -> dict[str, list[Path]]:
    try:
        _refuse_escapes(data.root)
        if not root.is_dir():
            raise VoteensError(f"there is no folder {root}. Set it here, or with --set data.root=FOLDER.")
    except (VoteensError, OSError) as error:
        checker.fault(("data", "root"), str(error))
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
                checker.fault(("data", split), str(error))
    if data.train == () and not any(key[:2] == ("data", "train") for key, _ in checker.faults):
        checker.fault(("data", "train"), "the list is empty. Name a file, a folder or a glob.")
    return files


def _related(data: DataSettings, root: Path, checker: SettingsChecker) -> Iterator[Experiment]:
    """Each related corpus is checked, and later read, as the training set of an experiment with no members."""
    for at, entry in enumerate(data.related):
        its, keys = SettingsChecker(checker.registry), {k: getattr(entry, k) for k in as_settings(entry) if k != "path"}
        own = attrs.evolve(data, train=entry.path, dev=0.0, test=0.0, share=1.0, rules=(), prepared=False, **keys)
        yield Experiment(0, "bio", own, _split_files(own, root, its), _language(own, its), (), (), TuningSettings())
        checker.faults += [(("data", "related", at), message) for _, message in its.faults]


def _language(data: DataSettings, checker: SettingsChecker) -> Plugin | None:
    if data.language is None:
        for key in ("tagset", "rules"):
            if getattr(data, key):
                checker.fault(("data", key), "this comes from a language. Set data.language too.")
        return None
    try:
        plugin = checker.registry.find("language", data.language)
    except VoteensError as error:
        checker.fault(("data", "language"), str(error))
        return None
    tagset = plugin.value.tagsets.get(data.tagset)
    wanted = [("tagset", "tagset", data.tagset, plugin.value.tagsets)] if data.tagset else []
    for key, noun, name, offered in wanted + [("rules", "rule", rule, plugin.value.rules) for rule in data.rules]:
        if name not in offered:
            checker.fault(("data", key), f"{plugin.name} has no {noun} '{name}'. {nearest_hint(name, offered)}")
        elif tagset and (strange := sorted({*getattr(offered[name], "types", ())} - {*tagset.values()})):
            checker.fault(("data", key), f"'{name}' writes {', '.join(strange)}, which the tagset lacks. Drop one.")
    return plugin


def _check_whole(experiment: Experiment, checker: SettingsChecker) -> None:
    """The faults that no one key has alone."""
    data, members = experiment.data, experiment.members
    sections: dict[str, Sequence[MemberSpec | RecognizerSpec | VoteSpec]] = {
        "classifiers": members,
        "recognizers": experiment.recognizers,
        "ensembles": experiment.ensembles,
    }
    names = [*BASELINE_NAMES, *(system.name for systems in sections.values() for system in systems)]
    counts = Counter(name.casefold() for name in names)
    for section, systems in sections.items():
        for system in systems:
            if counts[system.name.casefold()] > 1:
                clash = "is a baseline's name" if system.name in BASELINE_NAMES else "names more than one system"
                checker.fault((section, 0), f"'{system.name}' {clash}. Give each a name of its own.")
    # A fit's variants are known only once it is trained, so those are checked then.
    if (wanted := experiment.tuning.select) and wanted.partition(".")[0] not in names and not checker.faults:
        checker.fault(("tuning", "select"), f"no system is named '{wanted}'. {nearest_hint(wanted, names)}")
    if sum(share for share in (data.dev, data.test) if isinstance(share, float)) >= 1:
        checker.fault(("data", "test"), "the dev and test shares leave nothing to train on. Make them smaller.")
    if data.task == "tokens" and (data.tagset or data.rules or "O" in data.map.values()):
        checker.fault(("data", "task"), "every token keeps a label, so remove tagset, rules and any map to O.")
    if data.task == "tokens" and data.nested:
        checker.fault(("data", "nested"), 'every token has one label, so nothing nests. Remove it, or task = "tokens".')
    if data.task == "tokens" and experiment.recognizers:
        checker.fault(("recognizers", 0), 'recognizers find entities. Remove them, or task = "tokens".')
    has_choice = experiment.ensembles or experiment.recognizers or data.related or len(members) > 1
    if members and has_choice and not data.dev and experiment.tuning.folds == 1:
        checker.fault(("data", "dev"), "there is nothing to tune on. Give a dev set, or set tuning.folds above 1.")
    if any(member.is_outside for member in members):
        for split, given in (("dev", data.dev), ("test", data.test or "none")):
            if isinstance(given, float):
                checker.fault(("data", split), f"outside outputs need the {split} set as a file of its own.")
    if data.format:
        checker.component("format", data.format, {}, ("data", "format"), ("data", "format"))
