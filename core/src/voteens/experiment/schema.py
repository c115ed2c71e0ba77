"""The keys of an experiment file. Tables that belong to a plugin are checked against that plugin afterwards."""

from typing import Any, Literal, TypeAlias

import attrs
from attrs.validators import and_, ge, gt, le, min_len, optional

from voteens.corpus.labels import Scheme, Task
from voteens.corpus.nesting import DEFAULT_VIEWS, View
from voteens.interfaces.source import OffsetUnit
from voteens.voting.search import Objective, Pick

MAX_FOLDS = 20
MAX_REPEATS = 1000

Table: TypeAlias = dict[str, Any]
Paths: TypeAlias = str | tuple[str, ...]


def _share_below_one(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
    if isinstance(value, float) and not 0 <= value < 1:
        raise ValueError(f"{field.name} must be a path, or a share of the training data below 1, such as 0.1")


def _types_are_words(_: object, _field: object, mapping: dict[str, str]) -> None:
    for old, new in mapping.items():
        if new.split() != [new] or new == "0" or new == "o" or new.startswith(("B-", "I-")):
            raise ValueError(f"{old} is mapped to '{new}'. Map it to a type such as PER, or to the capital letter O")


@attrs.frozen
class RelatedSettings:
    """A key that is not given has its value in `DataSettings`."""

    path: Paths
    language: str | None = None
    tagset: str | None = None
    map: dict[str, str] | None = attrs.field(default=None, validator=optional(_types_are_words))
    format: str | None = None
    columns: tuple[str, ...] | None = None
    encoding: str | None = None


@attrs.frozen
class DataSettings:
    train: Paths
    dev: Paths | float = attrs.field(default=0.1, validator=_share_below_one)
    test: Paths | float = attrs.field(default=0.0, validator=_share_below_one)
    share: float = attrs.field(default=1.0, validator=and_(gt(0), le(1)))
    test_seed: int | None = attrs.field(default=None, validator=optional(ge(0)))
    root: str = "."
    task: Task = "entities"
    nested: bool = False
    language: str | None = None
    tagset: str | None = None
    map: dict[str, str] = attrs.field(factory=dict, validator=_types_are_words)
    rules: tuple[str, ...] = ()
    drop_serial_numbers: bool = False
    prepared: bool = False
    encoding: str = "utf-8"
    format: str | None = None
    scheme: Scheme | None = None
    columns: tuple[str, ...] | None = None
    label_names: tuple[str, ...] | None = None
    strict: bool = False
    text_column: str | None = None
    id_column: str | None = None
    offset_unit: OffsetUnit | None = None
    related: tuple[RelatedSettings, ...] = ()


@attrs.frozen
class ClassifierSettings:
    plugin: str
    name: str | None = None
    labels: Literal["bio", "iob1", "io", "bioes", "bilou"] | None = None
    views: tuple[View, ...] = attrs.field(default=DEFAULT_VIEWS, validator=min_len(1))
    features: Table = attrs.field(factory=dict)
    params: Table = attrs.field(factory=dict)


@attrs.frozen
class RecognizerSettings:
    plugin: str
    name: str | None = None
    params: Table = attrs.field(factory=dict)
    map: dict[str, str] = attrs.field(factory=dict, validator=_types_are_words)
    keep: tuple[str, ...] = ()


@attrs.frozen
class EnsembleSettings:
    name: str | None = None
    combiner: str | None = None
    encoding: str = "span"
    optimizer: str = "lbfgs"
    params: Table = attrs.field(factory=dict)
    encoding_params: Table = attrs.field(factory=dict)
    objectives: tuple[Objective, ...] | Objective | None = None
    start: str | None = None
    pick: Pick = attrs.field(factory=Pick)
    evaluations: int | None = attrs.field(default=None, validator=optional(ge(1)))


@attrs.frozen
class TuningSettings:
    folds: int = attrs.field(default=1, validator=and_(ge(1), le(MAX_FOLDS)))
    repeats: int = attrs.field(default=1, validator=and_(ge(1), le(MAX_REPEATS)))
    cross_validate: bool | None = None
    """If not given, it is true where there is no test set, as the result would then be an in-sample score."""
    select: str | None = None
    evaluations: int | None = attrs.field(default=None, validator=optional(ge(1)))


@attrs.frozen
class TopSettings:
    seed: int = attrs.field(default=0, validator=ge(0))
    labels: Literal["bio", "iob1"] = "bio"
    data: Table = attrs.field(factory=dict)
    features: Table = attrs.field(factory=dict)
    classifiers: tuple[Table, ...] = ()
    recognizers: tuple[Table, ...] = ()
    ensembles: tuple[Table, ...] = ()
    optimizers: dict[str, Table] = attrs.field(factory=dict)
    tuning: TuningSettings = attrs.field(factory=TuningSettings)
