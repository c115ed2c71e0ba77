"""The whole plugin surface: one hook for each kind. A hook returns its plugins by the names that users type."""

from collections.abc import Mapping
from typing import Protocol

import pluggy

from voteens.interfaces.classifier import Classifier, OutsideClassifier
from voteens.interfaces.combiner import Combiner
from voteens.interfaces.command import Command
from voteens.interfaces.encoding import Encoding
from voteens.interfaces.executor import Executor
from voteens.interfaces.feature_set import FeatureSet
from voteens.interfaces.feeder import Feeder
from voteens.interfaces.format import DocumentFormat, Format
from voteens.interfaces.language import Language
from voteens.interfaces.optimizer import Optimizer
from voteens.interfaces.recognizer import Recognizer
from voteens.interfaces.report import Report
from voteens.interfaces.steps import Step

INTERFACE_VERSION = 1
"""A plugin's module says which version it was written for, as `VOTEENS_INTERFACE = 1`."""

hookimpl = pluggy.HookimplMarker("voteens")
hookspec = pluggy.HookspecMarker("voteens")


class Hooks(Protocol):
    @hookspec
    def voteens_classifiers(self) -> Mapping[str, type[Classifier] | type[OutsideClassifier]]: ...

    @hookspec
    def voteens_recognizers(self) -> Mapping[str, type[Recognizer]]: ...

    @hookspec
    def voteens_feature_sets(self) -> Mapping[str, type[FeatureSet]]: ...

    @hookspec
    def voteens_combiners(self) -> Mapping[str, type[Combiner]]: ...

    @hookspec
    def voteens_encodings(self) -> Mapping[str, type[Encoding]]: ...

    @hookspec
    def voteens_optimizers(self) -> Mapping[str, type[Optimizer]]: ...

    @hookspec
    def voteens_languages(self) -> Mapping[str, Language]: ...

    @hookspec
    def voteens_formats(self) -> Mapping[str, type[Format] | type[DocumentFormat]]: ...

    @hookspec
    def voteens_reports(self) -> Mapping[str, type[Report]]: ...

    @hookspec
    def voteens_commands(self) -> Mapping[str, type[Command]]: ...

    @hookspec
    def voteens_executors(self) -> Mapping[str, type[Executor]]: ...

    @hookspec
    def voteens_feeders(self) -> Mapping[str, type[Feeder]]: ...

    @hookspec
    def voteens_steps(self) -> Mapping[str, type[Step]]: ...
