"""Other taggers' output files as members of a voteens experiment."""

from collections.abc import Sequence
from typing import Literal

import attrs

import voteens
from voteens import Corpus, Document, InputFile, ReadOptions, Scheme, Task, VoteensError

VOTEENS_INTERFACE = 1


@attrs.frozen
class Predictions:
    """The output files of a tagger that was run elsewhere."""

    dev: InputFile
    test: InputFile | None = None
    align: Literal["characters", "tokens", "position"] = "characters"
    format: str | None = None
    scheme: Scheme | None = None
    columns: tuple[str, ...] | None = None
    encoding: str = "utf-8"
    label_names: tuple[str, ...] | None = None

    def output(self, split: str, task: Task, texts: Sequence[Document] = ()) -> Corpus:
        file = self.dev if split == "dev" else self.test
        if file is None:
            raise VoteensError(f"{self.dev.name} is a tagger's output on dev. Give its output on test as params.test.")
        options = ReadOptions(
            self.format,
            self.scheme,
            self.columns,
            self.encoding,
            task=task,
            side="predicted",
            label_names=self.label_names,
            texts=texts,
        )
        return voteens.read_corpus(file, options)


@voteens.hookimpl
def voteens_classifiers() -> dict[str, type]:
    return {"predictions": Predictions}
