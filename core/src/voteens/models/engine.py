"""A model's contents at work: tagging text in batches, and voting over other taggers' outputs."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import attrs
import numpy as np

from voteens.base.errors import Notice, VoteensError, VoteensWarning
from voteens.corpus.alignment import Aligned, Alignment, align_outputs
from voteens.corpus.common_text import common_text
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document, Mention, Places
from voteens.corpus.labels import Task
from voteens.corpus.raw_text import RawText, cut_into_sentences
from voteens.corpus.sentences import Entity, Sentence, text_of
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter, load_splitter
from voteens.corpus.text import Text
from voteens.features.recognized import with_answers
from voteens.interfaces.language import Language
from voteens.models.contents import MODEL_FILE, ModelContents
from voteens.models.fit import Fit, linear_fits
from voteens.models.lines import split_lines
from voteens.models.recognizers import Recognize, ask, check_given, open_recognizer, over_tokens
from voteens.models.system import MemberOrigin, apply_rules
from voteens.plugins.registry import Registry

if TYPE_CHECKING:
    from voteens.models.linear_fits import LinearFits

T = TypeVar("T")

# Large enough that most words repeat within a batch, and small enough that memory stays flat.
BATCH_TOKENS = 100_000
_CHARACTERS_A_TOKEN = 6
_WARMING_TEXT = "Mira left Pune in 2020."


@attrs.frozen(eq=False, repr=False)
class Engine:
    contents: ModelContents
    fits: Mapping[str, Fit]
    registry: Registry
    origin: str = "the model"
    from_python: Mapping[str, Any] = attrs.field(factory=dict)

    @classmethod
    def load(cls, path: Path, from_python: Mapping[str, Any] | None = None) -> Self:
        registry, path = Registry.discover(), path / MODEL_FILE if path.is_dir() else path
        with _blaming(f"{path}: cannot load this model: it is damaged, or a plugin that it uses has changed"):
            contents = ModelContents.read(path, registry)
            fits = {fit.spec.name: Fit.load(fit.spec, fit.state) for fit in contents.fits}
            check_given((each.spec for each in contents.recognizers), from_python or {}, "load")
            for each in contents.recognizers:
                if each.spec.plugin and (now := each.spec.plugin.value.fingerprint()) != each.fingerprint:
                    message = f"{path} was tuned with {each.spec.name} at '{each.fingerprint}', which is now '{now}'."
                    warnings.warn(f"{message} Run the experiment again to tune on it.", VoteensWarning, stacklevel=3)
        return cls(contents, fits, registry, str(path), from_python or {})

    def warmed(self) -> Self:
        """With its compiled code and tables ready, so that a service's first call is like the others.

        Other kinds of member wait until they are needed, since they may take long to start, or ask a server.
        """
        contents = self.contents
        if not (contents.recognizers or contents.inputs) and all(fit.is_linear for fit in self.fits.values()):
            with suppress(VoteensError):  # It may need columns. Any other fault is met again by the caller's text.
                list(self.tag_lines([_WARMING_TEXT], 0))
        return self

    @property
    def task(self) -> Task:
        return "entities" if self.contents.system.label_set.has_outside else "tokens"

    @cached_property
    def splitter(self) -> LineSplitter:
        return load_splitter(self.contents.splitter, self._language.split)

    @cached_property
    def _language(self) -> Language:
        return self.registry.language(self.contents.language)

    @cached_property
    def _recognizers(self) -> dict[str, Recognize]:
        return {each.spec.name: open_recognizer(each.spec, self.from_python) for each in self.contents.recognizers}

    @cached_property
    def _linear_fits(self) -> "LinearFits | None":
        linear = [fit for fit in self.fits.values() if fit.is_linear]
        return linear_fits(linear) if linear else None

    def tag(
        self, sentences: Iterable[Sentence], min_confidence: float, batch: int = BATCH_TOKENS
    ) -> Iterator[Sentence]:
        self._check_can_tag(min_confidence)
        for group in _batches(sentences, lambda sentence: len(sentence.tokens), batch):
            text = text_of(group)
            yield from self._annotated(group, text, self._decide(text, None, {}, min_confidence), None)

    def tag_lines(
        self,
        lines: Iterable[str],
        min_confidence: float,
        batch: int = BATCH_TOKENS,
        splitter: LineSplitter | None = None,
    ) -> Iterator[Sentence]:
        self._check_can_tag(min_confidence)
        for group in _batches(split_lines(lines, splitter or self.splitter), lambda pair: len(pair[1]), batch):
            text, raw = RawText.cut(list(_lines_as_documents(group)), self.splitter)
            entities = self._decide(text, raw, {}, min_confidence)
            yield from self._annotated([sentence for sentence, _ in group], text, entities, raw)

    def tag_documents(
        self, documents: Iterable[Document], min_confidence: float, batch: int = BATCH_TOKENS
    ) -> Iterator[Document]:
        self._check_can_tag(min_confidence)
        for group in _batches(documents, lambda document: len(document.text) // _CHARACTERS_A_TOKEN + 1, batch):
            text, raw = RawText.cut(group, self.splitter)
            entities = self._decide(text, raw, {}, min_confidence)
            yield from raw.with_entities(entities, self._confidences(entities))

    def candidates(self, documents: Iterable[Document]) -> Iterator[tuple[Document, tuple[Mention, ...]]]:
        self._check_can_tag(0)
        system = self.contents.system
        for group in _batches(documents, lambda each: len(each.text) // _CHARACTERS_A_TOKEN + 1, BATCH_TOKENS):
            cut = [
                attrs.evolve(each, sentences=list(each.sentences or cut_into_sentences(each.text, self.splitter)))
                for each in group
            ]
            text, raw = RawText.cut(cut, self.splitter)
            kept = proposed = Spans.from_triples([])
            if len(text):
                with _blaming(f"{self.origin} failed on this text"):
                    answers = self._answers(text, raw, {})
                    kept = system.decide(answers, text)
                    proposed = system.candidates(answers, text, kept)
                    kept = self._finished(kept, text, 0)
            weighed = raw.with_entities(proposed, proposed.scores.round(4).tolist())
            tagged = raw.with_entities(kept, self._confidences(kept))
            yield from zip(tagged, (each.entities for each in weighed), strict=True)

    def tag_corpus(self, corpus: Corpus, min_confidence: float) -> Spans:
        """Over its own tokens. It is given none of the labels."""
        self._check_can_tag(min_confidence)
        return self._decide(corpus.text, corpus.raw, {}, min_confidence)

    def vote(
        self, outputs: Mapping[str, Corpus], alignment: Alignment, min_confidence: float, text: Corpus | None = None
    ) -> Corpus:
        """The result is over `text`, or else over the outputs' own. Its notices are those of all the outputs."""
        contents = self.contents
        if set(outputs) != set(contents.inputs):
            raise VoteensError(
                f"{self.origin} needs the outputs of {', '.join(contents.inputs) or 'no outside tagger'}."
            )
        self._check_min_confidence(min_confidence)
        prepared = {name: contents.prepared(each, each.entities.types) for name, each in outputs.items()}
        text = text or common_text(list(prepared.values()), alignment, self.splitter)
        answers = align_outputs(text, prepared, alignment, self.task)
        notices = [notice for answer in answers.values() for notice in answer.notices]
        for name, corpus in prepared.items():
            if strange := contents.system.unknown_types(name, corpus.entities):
                message = (
                    f"{name} has types that the vote was not tuned on, which are ignored: {', '.join(strange[:12])}."
                )
                notices.append(Notice(message, corpus.place(corpus.entities.with_types(strange).starts[0])))
        entities = self._decide(text.text, text.raw, answers, min_confidence)
        if not contents.system.calibration:
            entities = attrs.evolve(entities, scores=np.zeros(len(entities)))
        return attrs.evolve(text, text=attrs.evolve(text.text, columns={}), entities=entities, notices=tuple(notices))

    def _check_can_tag(self, min_confidence: float) -> None:
        if any(origin.name in self.contents.inputs for origin in self.contents.system.origins):
            raise VoteensError(
                f"{self.origin} votes over the outputs of {', '.join(self.contents.inputs)}, so it cannot tag text by "
                "itself. Use `voteens vote` with their files."
            )
        self._check_min_confidence(min_confidence)

    def _check_min_confidence(self, least: float) -> None:
        if not 0 <= least <= 1:
            raise VoteensError(f"the least confidence must be from 0 to 1, not {least:g}.")
        if least and self.task == "tokens":
            raise VoteensError(f"{self.origin} gives every token a label, so none can be dropped for low confidence.")
        if least and not self.contents.system.calibration:
            raise VoteensError(f"{self.origin} was trained with no dev set or folds, so it has no confidences.")

    def _decide(self, text: Text, raw: RawText | None, outside: Mapping[str, Aligned], least: float) -> Spans:
        contents = self.contents
        if not len(text):
            return Spans.from_triples([])
        with _blaming(f"{self.origin} failed on this text: it is damaged, or a plugin that it uses has a fault"):
            return self._finished(contents.system.decide(self._answers(text, raw, outside), text), text, least)

    def _finished(self, entities: Spans, text: Text, least: float) -> Spans:
        """What a rule adds is held to the least confidence too."""
        entities = apply_rules(self._language, self.contents.rules, text, _at_least(entities, least))
        return _at_least(entities, least) if self.contents.rules else entities

    def _answers(self, text: Text, raw: RawText | None, outside: Mapping[str, Aligned]) -> dict[MemberOrigin, Aligned]:
        recognized = self._recognized(text, raw) if self.contents.recognizers else {}
        answers = {MemberOrigin(name): answer for name, answer in {**outside, **recognized}.items()}
        seen = with_answers(text, recognized) if self.fits and recognized else text
        linear = self._linear_fits.entities(seen) if self._linear_fits else iter(())
        for name, fit in self.fits.items():
            outputs = fit.named(next(linear)) if fit.is_linear else fit.outputs(seen)
            answers |= {MemberOrigin(name, variant): Aligned(each) for variant, each in outputs.items()}
        return answers

    def _recognized(self, text: Text, raw: RawText | None) -> dict[str, Aligned]:
        given = raw or RawText.joining(text, ("",) * text.sentence_count, np.zeros(len(text), dtype=np.int64))
        texts, answers = [document.text for document in given.documents], {}
        for name, recognize in self._recognizers.items():
            documents = list(ask(name, recognize, texts))
            if silent := sum(document.abstains for document in documents):
                message = f"{name} gave no usable answer for {silent:,} of {len(texts):,} texts, and abstains on them."
                warnings.warn(message, VoteensWarning, stacklevel=2)
            answers[name] = over_tokens(documents, given, text, exactly=raw is not None)
        return answers

    def _confidences(self, entities: Spans) -> Sequence[float | None]:
        return list(entities.scores.tolist()) if self.contents.system.calibration else [None] * len(entities)

    def _annotated(
        self, sentences: Sequence[Sentence], text: Text, entities: Spans, raw: RawText | None
    ) -> list[Sentence]:
        if not len(entities):
            return [_with(each, ()) for each in sentences]
        firsts = text.offsets[text.offsets.searchsorted(entities.starts, side="right") - 1]
        within = Spans(entities.starts - firsts, entities.ends - firsts, entities.type_ids, entities.types)
        confidences = self._confidences(entities)
        if raw is None:
            made = [Entity(*triple, confidence) for triple, confidence in zip(within, confidences, strict=True)]
        else:
            mentions = (each for document in raw.with_entities(entities, confidences) for each in document.entities)
            made = [Entity(*t, m.confidence, m.text, m.start, m.end) for t, m in zip(within, mentions, strict=True)]
        bounds = entities.starts.searchsorted([0, *accumulate(len(each.tokens) for each in sentences)]).tolist()
        return [_with(each, tuple(made[bounds[i] : bounds[i + 1]])) for i, each in enumerate(sentences)]


def _with(sentence: Sentence, entities: tuple[Entity, ...]) -> Sentence:
    return attrs.evolve(sentence, entities=entities) if entities or sentence.entities else sentence


def _at_least(entities: Spans, least: float) -> Spans:
    if not len(entities):
        return entities
    entities = attrs.evolve(entities, scores=entities.scores.round(4))
    return entities[entities.scores >= least] if least else entities


def _lines_as_documents(sentences: Iterable[tuple[Sentence, Places]]) -> Iterator[Document]:
    for (_, _, text), pairs in groupby(sentences, lambda pair: (pair[0].lines[0], pair[0].text_offset, pair[0].text)):
        yield Document(text or "", sentences=[places for _, places in pairs])


def _batches(items: Iterable[T], size_of: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= limit:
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
