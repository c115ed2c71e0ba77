"""The model file's format. docs/models.md describes it; what any release stored must open in every later release."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import attrs
import numpy as np

from voteens.base.archive import ArchiveError, pack, unpack
from voteens.base.arrays import State
from voteens.base.errors import VoteensError
from voteens.base.files import InputFile
from voteens.corpus.corpus import Corpus
from voteens.corpus.labels import LabelSet
from voteens.corpus.nesting import Nesting
from voteens.corpus.seen import Seen
from voteens.corpus.spans import OUTSIDE
from voteens.corpus.type_map import TypeMap
from voteens.experiment.members import MemberSpec, resolve_member
from voteens.experiment.recognizers import resolve_recognizer
from voteens.interfaces.ballots import VoteRule
from voteens.models.confidence import Calibration
from voteens.models.migrations import migrated
from voteens.models.recognizers import SavedRecognizer
from voteens.models.system import MemberOrigin, Reserve, SelectedSystem
from voteens.plugins.checking import SettingsChecker
from voteens.plugins.component import Component
from voteens.plugins.registry import Kind, Registry
from voteens.voting.curves import Curves
from voteens.voting.member_types import MemberTypes
from voteens.voting.vote import Vote

MODEL_FORMAT = 3
MODEL_FILE = "model.voteens"
_OTHER_TYPES = ""
"""In a stored map that was learned, the key for every type that it does not list."""


@attrs.frozen(eq=False)
class SavedFit:
    spec: MemberSpec
    state: State


@attrs.frozen(eq=False)
class ModelContents:
    system: SelectedSystem
    fits: tuple[SavedFit, ...] = ()
    """The trained members that the selected system needs."""
    recognizers: tuple[SavedRecognizer, ...] = ()
    """Those that the system hears, that its fits read, or that have types to keep."""
    inputs: tuple[str, ...] = ()
    """Every outside tagger that it was tuned with, needed or not, in the order in which their files were given."""
    language: str | None = None
    rules: tuple[str, ...] = ()
    type_map: TypeMap = attrs.field(factory=TypeMap)
    drops_serial_numbers: bool = False
    splitter: State | None = None
    """How it cuts raw text."""
    script: str | None = None
    """The script of most of its training text."""
    masks: bool = False
    """Whether its fits and its vote see mail addresses and long numbers only as their shape."""
    seen: Seen | None = attrs.field(default=None, kw_only=True)
    """The text that it was trained and tuned on."""

    @property
    def types(self) -> tuple[str, ...]:
        """The types that it learned, and then those that only a recognizer's `keep` gives."""
        kept = (name for each in self.recognizers for name in each.spec.kept_types)
        return tuple(dict.fromkeys((*self.system.label_set.types, *kept)))

    def keeping_only(self, types: Sequence[str]) -> Self:
        recognizers = tuple(attrs.evolve(each, spec=each.spec.keeping_only(types)) for each in self.recognizers)
        return attrs.evolve(self, recognizers=recognizers)

    def prepared(self, corpus: Corpus, kept_types: Iterable[str], registry: Registry) -> Corpus:
        """Treated as the run's data was, except that the tagset does not drop `kept_types`."""
        corpus = registry.find("step", "serial-numbers").value().drop(corpus) if self.drops_serial_numbers else corpus
        return self.type_map.keeping(kept_types).apply(corpus)

    def pack(self) -> bytes:
        system, vote = self.system, self.system.vote
        tagset = self.type_map.tagset
        short = _short_names(_files([self.fits, self.recognizers, vote and vote.voter]))
        state = {
            "format": MODEL_FORMAT,
            "selected": system.name,
            "types": system.label_set.types,
            "labels": system.label_set.scheme,
            "nesting": system.nesting and {"pairs": system.nesting.pairs},
            "language": self.language,
            "rules": self.rules,
            "tagset": None if tagset is None else dict(tagset),
            "map": dict(self.type_map.renames),
            "drop_serial_numbers": self.drops_serial_numbers,
            "splitter": self.splitter,
            "script": self.script,
            "masks": self.masks,
            "seen": self.seen and attrs.asdict(self.seen),
            "inputs": self.inputs,
            "members": [[origin.name, origin.variant] for origin in system.origins],
            "type_names": [_stored_types(each) for each in system.member_types],
            "recognizers": [
                {
                    "settings": {"name": each.spec.name, **_renamed(each.spec.settings(), short)},
                    "fingerprint": each.fingerprint,
                    "files": {
                        short[file.name]: np.frombuffer(file.content, np.uint8) for file in _files(each.spec.plugin)
                    },
                }
                for each in self.recognizers
            ],
            "fits": [
                {
                    "settings": {"name": fit.spec.name, **_renamed(fit.spec.settings(), short)},
                    "distribution": fit.spec.classifier.plugin.distribution,
                    "state": fit.state,
                }
                for fit in self.fits
            ],
            "vote": vote
            and {
                "kind": vote.voter.plugin.kind,
                "plugin": vote.voter.name,
                "params": _renamed(vote.voter.params(), short),
                "classes": vote.rule.classes,
                "weights": vote.rule.weights,
                "state": vote.rule.state,
            },
            "confidence": system.calibration and _stored_calibration(system.calibration),
            "reserve": system.reserve and _stored_reserve(system.reserve),
            "curves": system.curves and attrs.asdict(system.curves),
        }
        return pack(state)

    @classmethod
    def read(cls, source: Path | InputFile, registry: Registry) -> Self:
        path, packed = (source, source) if isinstance(source, Path) else (source.name, source.content)
        if isinstance(source, Path) and not source.is_file():
            raise VoteensError(f"{path}: there is no such model file. A run writes model.voteens into its folder.")
        try:
            state = migrated(unpack(packed, newest_format=MODEL_FORMAT))
        except ArchiveError as error:
            raise VoteensError(f"{path}: cannot load this model: {error}.") from None
        checker = SettingsChecker(registry)
        label_set = LabelSet(tuple(state["types"]), state["labels"])
        origins = tuple(MemberOrigin(*member) for member in state["members"])
        fits = [_fit(stored, label_set, checker) for stored in state["fits"]]
        recognizers = [_recognizer(stored, checker) for stored in state["recognizers"]]
        member_types = tuple(map(_member_types, state["type_names"]))
        vote = state["vote"] and _vote(state["vote"], len(origins), checker)
        if state["language"]:
            try:
                registry.find("language", state["language"])
            except VoteensError as error:
                checker.fault((), str(error))
        if faults := list(dict.fromkeys(_described(key, message) for key, message in checker.faults)):
            raise VoteensError("\n  ".join([f"{path}: the installed plugins cannot load this model:", *faults]))
        nesting = state["nesting"] and Nesting(tuple(map(tuple, state["nesting"]["pairs"])))
        calibration = state["confidence"] and Calibration(label_set.types, **state["confidence"])
        return cls(
            SelectedSystem(
                str(state["selected"]),
                label_set,
                origins,
                member_types,
                vote,
                calibration,
                nesting=nesting,
                reserve=state["reserve"] and _reserve(state["reserve"], label_set),
                curves=state["curves"] and Curves(**state["curves"]),
            ),
            tuple(fit for fit in fits if fit),
            tuple(each for each in recognizers if each),
            tuple(state["inputs"]),
            state["language"],
            tuple(state["rules"]),
            TypeMap(state["map"], state["tagset"]),
            state["drop_serial_numbers"],
            state["splitter"],
            script=state.get("script"),
            masks=state["masks"],
            seen=state["seen"] and Seen(**state["seen"]),
        )


def _stored_calibration(calibration: Calibration) -> State:
    return {"slope": calibration.slope, "intercepts": calibration.intercepts}


def _stored_reserve(reserve: Reserve) -> State:
    members = [[*origin, _stored_types(types)] for origin, types in reserve.members.items()]
    return {"members": members, "leans": reserve.leans, "confidence": _stored_calibration(reserve.calibration)}


def _reserve(stored: State, label_set: LabelSet) -> Reserve:
    members = {MemberOrigin(name, variant): _member_types(types) for name, variant, types in stored["members"]}
    return Reserve(members, tuple(stored["leans"]), Calibration(label_set.types, **stored["confidence"]))


def _stored_types(types: MemberTypes) -> State:
    others = {} if types.learned.others == OUTSIDE else {_OTHER_TYPES: types.learned.others}
    return {"given": dict(types.given.renames), "learned": others | dict(types.learned.tagset or {})}


def _member_types(stored: State) -> MemberTypes:
    learned = dict(stored["learned"])
    others = learned.pop(_OTHER_TYPES, OUTSIDE)
    return MemberTypes(TypeMap(dict(stored["given"])), TypeMap(tagset=learned, others=others))


def _fit(stored: State, label_set: LabelSet, checker: SettingsChecker) -> SavedFit | None:
    spec = resolve_member(stored["settings"], label_set.scheme, (), checker)
    if spec is None and stored["distribution"] != "voteens":
        checker.fault((), f"'{stored['settings']['plugin']}' came from {stored['distribution']}.")
    return SavedFit(spec, stored["state"]) if spec else None


def _recognizer(stored: State, checker: SettingsChecker) -> SavedRecognizer | None:
    """Its files come from the model, never from the disk."""
    from_model = attrs.evolve(checker, open_file=lambda name: InputFile(name, stored["files"][name].tobytes()))
    spec = resolve_recognizer(stored["settings"], (), from_model)
    return SavedRecognizer(spec, str(stored["fingerprint"])) if spec else None


def _files(value: Any) -> Iterator[InputFile]:
    """The input files among a plugin's parameters."""
    if isinstance(value, InputFile):
        yield value
    elif isinstance(value, Component | SavedFit):
        yield from _files(value.value if isinstance(value, Component) else value.spec)
    elif attrs.has(type(value)):
        yield from _files([getattr(value, field.name) for field in attrs.fields(type(value)) if field.init])
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _files(item)


def _short_names(files: Iterable[InputFile]) -> dict[str, str]:
    """A model never opens them again, so it need not tell where they were. Numbers keep namesakes apart."""
    names = enumerate(dict.fromkeys(file.name for file in files), 1)
    return {name: f"{number}/{Path(name).name}" if Path(name).is_absolute() else name for number, name in names}


def _renamed(settings: Any, names: Mapping[str, str]) -> Any:
    if isinstance(settings, Mapping):
        return {key: _renamed(each, names) for key, each in settings.items()}
    if isinstance(settings, list):
        return [_renamed(each, names) for each in settings]
    return names.get(settings, settings) if isinstance(settings, str) else settings


def _vote(stored: State, member_count: int, checker: SettingsChecker) -> Vote | None:
    kind: Kind = "encoding" if stored["kind"] == "encoding" else "combiner"
    voter = checker.component(kind, stored["plugin"], stored["params"], (), (f"{kind}_params",))
    rule = VoteRule(tuple(range(member_count)), tuple(stored["classes"]), stored["weights"], stored["state"])
    return Vote(voter, rule) if voter else None


def _described(key: tuple[str | int, ...], message: str) -> str:
    return f"{'.'.join(map(str, key))}: {message}" if len(key) > 1 else message
