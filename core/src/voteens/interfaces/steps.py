"""Steps of the pipeline that not every experiment needs. Core asks for each by its name, and says if it is missing."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Protocol, TypeAlias

from voteens.base.arrays import Bools, State
from voteens.base.errors import Notice
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Mention
from voteens.corpus.labels import Task
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter
from voteens.corpus.text import Text
from voteens.interfaces.language import Language
from voteens.interfaces.source import Source


class AlignmentStep(Protocol):
    """`alignment`: matches texts by their characters, where they are cut or spelt differently."""

    def align(self, gold: Corpus, predicted: Corpus, task: Task) -> tuple[Spans, Bools, Sequence[Notice]]:
        """Gives the predicted entities over the gold tokens, the tokens with no answer, and notices of repairs."""

    def complete(self, text: Corpus, outputs: Sequence[Corpus], split: LineSplitter | None) -> Corpus:
        """`text`, with the sentences or documents that only the outputs have."""


class CuttingStep(Protocol):
    """`cutting`: learns from the training data how to cut raw text."""

    def conventions(self, text: Text) -> State:
        """The fields of the `TokenConventions` that these tokens show."""

    def refinement(self, train: Corpus) -> State:
        """What must change for the tokens to express these documents' entities. Empty if nothing must."""

    def refined(self, split: LineSplitter, refinement: State) -> LineSplitter:
        """The splitter with a refinement applied. A damaged state raises TypeError or ValueError.

        The result may have the attributes `line_ends` and `whole_files`.
        """


class FindingsStep(Protocol):
    """`findings`: what is wrong with splits that read without error. The others are compared with the first."""

    def of_text(self, splits: Mapping[str, Corpus], language: Language, whole: Collection[str]) -> Iterable[Notice]:
        """Findings about the text alone, with no label read. `whole` names the splits that are whole files."""

    def of_labels(
        self, splits: Mapping[str, Corpus], as_read: Mapping[str, Corpus], known: Collection[str], task: Task, all: bool
    ) -> Iterable[Notice]:
        """Findings about the labels: `all`, or only those that would spoil a run. A `known` type is no misspelling."""


class OffsetsStep(Protocol):
    """`offsets`: mends entities whose offsets count something other than code points."""

    def recounted(self, source: Source, line: int, text: str, mentions: Sequence[Mention]) -> Sequence[Mention]:
        """The mentions with their offsets mended. Each change is reported by `source.repair`."""


class SerialNumbersStep(Protocol):
    """`serial-numbers`: the running numbers that open sentences."""

    def drop(self, corpus: Corpus) -> Corpus:
        """The corpus without its serial numbers, and with a notice of how many there were."""


Step: TypeAlias = AlignmentStep | CuttingStep | FindingsStep | OffsetsStep | SerialNumbersStep
