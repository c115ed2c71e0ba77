"""A model's contents at work: tagging text in batches, and voting over other taggers' outputs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import Self

import attrs
import numpy as np

from voteens.base.arrays import offsets_of
from voteens.base.errors import Notice, VoteensError
from voteens.corpus.alignment import Alignment, align
from voteens.corpus.corpus import Corpus, Entity, Sentence
from voteens.corpus.labels import Task
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter, load_splitter
from voteens.corpus.text import Text
from voteens.models.contents import MODEL_FILE, ModelContents
from voteens.models.fit import MAIN_OUTPUT, Fit
from voteens.models.lines import located, split_lines
from voteens.models.system import apply_rules
from voteens.plugins.registry import Registry

# Large enough that most words repeat within a batch, and small enough that memory stays flat.
BATCH_TOKENS = 100_000


@attrs.frozen(eq=False, repr=False)
class Engine:
    contents: ModelContents
    fits: Mapping[str, Fit]
    registry: Registry
    origin: str = "the model"

    @classmethod
    def load(cls, path: Path) -> Self:
        registry, path = Registry.discover(), path / MODEL_FILE if path.is_dir() else path
        with _blaming(f"{path}: cannot load this model: it is damaged, or a plugin that it uses has changed"):
            contents = ModelContents.read(path, registry)
            fits = {fit.spec.name: Fit.load(fit.spec, fit.state) for fit in contents.fits}
        return cls(contents, fits, registry, str(path))

    @property
    def task(self) -> Task:
        return "entities" if self.contents.system.label_set.has_outside else "tokens"

    @cached_property
    def splitter(self) -> LineSplitter:
        return load_splitter(self.contents.splitter, self.registry.language(self.contents.language).split)

    def tag_lines(
        self,
        lines: Iterable[str],
        min_confidence: float,
        batch: int = BATCH_TOKENS,
        splitter: LineSplitter | None = None,
    ) -> Iterator[Sentence]:
        split, placed = tee(split_lines(lines, splitter or self.splitter))
        tagged = self.tag((sentence for sentence, _ in split), min_confidence, batch)
        return (located(sentence, places) for sentence, (_, places) in zip(tagged, placed, strict=True))

    def tag(
        self, sentences: Iterable[Sentence], min_confidence: float, batch: int = BATCH_TOKENS
    ) -> Iterator[Sentence]:
        if any(origin.name not in self.fits for origin in self.contents.system.origins):
            raise VoteensError(
                f"{self.origin} votes over the outputs of {', '.join(self.contents.inputs)}, so it cannot tag text by "
                "itself. Use `voteens vote` with their files."
            )
        self._check_min_confidence(min_confidence)
        for group in _batches(sentences, batch):
            text = Corpus.from_sentences(group).text
            yield from self._annotated(group, text, {}, min_confidence) if len(text) else group

    def vote(
        self, outputs: Mapping[str, Corpus], alignment: Alignment, min_confidence: float
    ) -> tuple[list[Sentence], list[Notice]]:
        """The tokens are those of the first output."""
        inputs = self.contents.inputs
        if set(outputs) != set(inputs):
            raise VoteensError(f"{self.origin} needs the outputs of {', '.join(inputs) or 'no outside tagger'}.")
        self._check_min_confidence(min_confidence)
        prepared = {name: self.contents.preparation.apply(corpus) for name, corpus in outputs.items()}
        first = next(iter(prepared.values()))
        outside = {
            name: {MAIN_OUTPUT: align(first, each, alignment).entities.outermost()} for name, each in prepared.items()
        }
        notices = [notice for corpus in prepared.values() for notice in corpus.notices]
        for name, corpus in prepared.items():
            if strange := [
                kind for kind in corpus.entities.type_counts() if kind not in self.contents.system.label_set.types
            ]:
                message = (
                    f"{name} has types that the vote was not tuned on, which are ignored: {', '.join(strange[:12])}."
                )
                notices.append(Notice(message, corpus.place(corpus.entities.with_types(strange).starts[0])))
        sentences = [attrs.evolve(sentence, columns={}) for sentence in first.sentences()]
        return self._annotated(sentences, first.text, outside, min_confidence), notices

    def _check_min_confidence(self, least: float) -> None:
        if not 0 <= least <= 1:
            raise VoteensError(f"the least confidence must be from 0 to 1, not {least:g}.")
        if least and self.task == "tokens":
            raise VoteensError(f"{self.origin} gives every token a label, so none can be dropped for low confidence.")
        if least and not self.contents.system.calibration:
            raise VoteensError(f"{self.origin} was trained with no dev set or folds, so it has no confidences.")

    def _annotated(
        self, sentences: Sequence[Sentence], text: Text, outside: Mapping[str, Mapping[str, Spans]], least: float
    ) -> list[Sentence]:
        contents = self.contents
        with _blaming(f"{self.origin} failed on this text: it is damaged, or a plugin that it uses has a fault"):
            outputs = {name: fit.outputs(text) for name, fit in self.fits.items()}
            entities = contents.system.decide({**outside, **outputs}, text)
            entities = attrs.evolve(entities, scores=entities.scores.round(4))
            entities = entities[entities.scores >= least] if least else entities
            entities = apply_rules(self.registry.language(contents.language), contents.rules, text, entities)
        confidences = entities.scores.tolist() if contents.system.calibration else [None] * len(entities)
        within = entities.moved(-text.offsets[text.sentence_ids[entities.starts]])
        made = [Entity(*triple, confidence) for triple, confidence in zip(within, confidences, strict=True)]
        bounds = np.searchsorted(entities.starts, offsets_of([len(each.tokens) for each in sentences])).tolist()
        return [attrs.evolve(each, entities=tuple(made[bounds[i] : bounds[i + 1]])) for i, each in enumerate(sentences)]


def _batches(sentences: Iterable[Sentence], tokens: int) -> Iterator[list[Sentence]]:
    batch, size = [], 0
    for sentence in sentences:
        batch.append(sentence)
        if (size := size + len(sentence.tokens)) >= tokens:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def _blaming(message: str) -> Iterator[None]:
    """A stored state that makes no sense can raise anything, in core or in a plugin."""
    try:
        yield
    except VoteensError:
        raise
    except Exception as error:
        raise VoteensError(f"{message} ({type(error).__name__}: {error}).") from error
