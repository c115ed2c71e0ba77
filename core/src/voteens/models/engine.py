"""A model's contents at work: tagging documents in batches."""

import sys
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, get_args

import attrs

from voteens.base.errors import VoteensError, VoteensWarning, nearest_hint
from voteens.base.files import InputFile
from voteens.base.limits import MAX_DOCUMENT_TOKENS
from voteens.corpus.alignment import Aligned
from voteens.corpus.documents import Document
from voteens.corpus.labels import Task
from voteens.corpus.masking import masked
from voteens.corpus.scoring import Match
from voteens.corpus.silence import Silence, answered
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter
from voteens.corpus.text import Text
from voteens.experiment.cutting import splitter_of
from voteens.experiment.recognizers import RecognizerSpec
from voteens.features.recognized import names_read, with_answers
from voteens.interfaces.language import Language
from voteens.interfaces.results import Curve
from voteens.interfaces.target import OperatingPoint, Target
from voteens.models.contents import MODEL_FILE, ModelContents
from voteens.models.explanation import Reason, Trace
from voteens.models.fit import Fit, linear_fits
from voteens.models.kept_answers import answers_file, answers_for, is_costly
from voteens.models.operating_point import choose, resolve_target
from voteens.models.recognizers import Recognize, always_kept, check_given, open_recognizer, over_tokens
from voteens.models.system import MemberOrigin, apply_rules
from voteens.models.tagged import CutDocuments, Tagged
from voteens.plugins.registry import Registry
from voteens.voting.covering import laid_over
from voteens.work.cache import Cache, default_folder

if TYPE_CHECKING:
    from voteens.models.linear_fits import LinearFits


# Large enough that most words repeat within a batch, and small enough that memory stays flat.
BATCH_TOKENS = 100_000
_CHARACTERS_A_TOKEN = 6
_WARMING_TEXT = "Mira left Pune in 2020."
_NO_SILENCE = Silence()
_origin = cache(MemberOrigin)


@attrs.frozen(eq=False, repr=False)
class Engine:
    contents: ModelContents
    fits: Mapping[str, Fit]
    registry: Registry
    origin: str = "the model"
    from_python: Mapping[str, Any] = attrs.field(factory=dict)
    answer_files: Mapping[str, Path] = attrs.field(factory=dict)
    fingerprints: Mapping[str, str] = attrs.field(factory=dict)
    _turn: "threading.RLock" = attrs.field(init=False, factory=threading.RLock)

    @classmethod
    def load(cls, source: Path | InputFile, from_python: Mapping[str, Any] | None = None) -> Self:
        source = source / MODEL_FILE if isinstance(source, Path) and source.is_dir() else source
        registry, path = Registry.discover(), source if isinstance(source, Path) else source.name
        with _blaming(f"{path}: cannot load this model: it is damaged, or a plugin that it uses has changed"):
            contents = ModelContents.read(source, registry)
            fits = {fit.spec.name: Fit.load(fit.spec, fit.state) for fit in contents.fits}
            check_given((each.spec for each in contents.recognizers), from_python or {}, "load")
            files, fingerprints = {}, {}
            for each in contents.recognizers:
                now = plugin.value.fingerprint() if (plugin := each.spec.plugin) else each.fingerprint
                fingerprints[each.spec.name] = now
                if each.fingerprint not in (now, now.partition("; ")[0]):
                    message = f"{path} was tuned with {each.spec.name} at '{each.fingerprint}', which is now '{now}'."
                    warnings.warn(f"{message} Run the experiment again to tune on it.", VoteensWarning, stacklevel=3)
                if plugin and is_costly(plugin):
                    files[each.spec.name] = answers_file(plugin, now, Cache(default_folder()))
        return cls(contents, fits, registry, str(path), from_python or {}, files, fingerprints)

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as its file, since a worker may have no way to that."""
        return Engine.load, (InputFile(self.origin, self.contents.pack()), self.from_python)

    def warmed(self) -> Self:
        """The engine as `load` gives it. Members that are not linear may be slow to start, so they wait for `warm`."""
        if self._is_linear:
            with suppress(VoteensError):  # It may need columns. Any other fault is met again by the caller's text.
                next(self.tag([Document(_WARMING_TEXT)])).sentences()
        return self

    def warm(self) -> None:
        if silent := next(next(self.tag([Document(_WARMING_TEXT)])).explanations()).document.unanswered_by:
            raise VoteensError(f"{self.origin} is not ready: {', '.join(silent)} gave no answer for a trial sentence.")

    @cached_property
    def _is_linear(self) -> bool:
        contents = self.contents
        return not (contents.recognizers or contents.inputs) and all(fit.is_linear for fit in self.fits.values())

    @property
    def task(self) -> Task:
        return "entities" if self.contents.system.label_set.has_outside else "tokens"

    @property
    def modules(self) -> dict[str, str]:
        """The modules of the plugins that it runs, each with what a message calls it."""
        contents, vote = self.contents, self.contents.system.vote
        parts = [part for fit in contents.fits for part in (fit.spec.classifier, *fit.spec.features.values())]
        others = [vote and vote.voter, *(each.spec.plugin for each in contents.recognizers)]
        named = [self.registry.find("language", contents.language)] if contents.language else []
        named += [self.registry.find("step", "cutting")] if "refinement" in (contents.splitter or {}) else []
        return {each.module: each.label for each in (*named, *(part.plugin for part in (*parts, *others) if part))}

    @cached_property
    def splitter(self) -> LineSplitter:
        return splitter_of(self.contents.splitter, self._language.split, self.registry)

    @property
    def reads_whole_files(self) -> bool:
        return bool(getattr(self.splitter, "whole_files", False))

    @cached_property
    def _reads_documents(self) -> bool:
        sets = (each for fit in self.fits.values() for each in fit.coder.sets.values())
        return any(getattr(each, "reads_documents", False) for each in sets)

    @cached_property
    def _language(self) -> Language:
        return self.registry.language(self.contents.language)

    @cached_property
    def _recognizers(self) -> dict[str, Recognize]:
        return {each.spec.name: open_recognizer(each.spec, self.from_python) for each in self.contents.recognizers}

    @cached_property
    def _keepers(self) -> list[RecognizerSpec]:
        return [each.spec for each in self.contents.recognizers if each.spec.keep]

    @cached_property
    def _leaning_fits(self) -> dict[str, Fit]:
        reserve = self.contents.system.reserve
        return {name: fit.leaning(reserve.leans) for name, fit in self.fits.items() if reserve and reserve.leans}

    @cached_property
    def _linear_fits(self) -> "LinearFits | None":
        linear = [fit for fit in self.fits.values() if fit.is_linear]
        return linear_fits(linear) if linear else None

    def tag(
        self,
        documents: Iterable[Document],
        min_confidence: float = 0.0,
        point: OperatingPoint | None = None,
        *,
        batch_tokens: int | None = None,
        outputs: Mapping[str, Aligned] | None = None,
    ) -> Iterator[Tagged]:
        """The one way to tag: a batch of whole documents at a time. Their own entities are never read.

        `outputs` are outside taggers' answers, over the tokens of all the documents. Threads may call this together.
        """
        if outputs is None:
            self._check_can_tag()
        self._check_min_confidence(min_confidence)
        if min_confidence and point:
            raise VoteensError("a least confidence would break the promise of a recall or a precision. Give only one.")
        batches = self.batches(documents, sys.maxsize if outputs else batch_tokens)
        cut = (CutDocuments.of(each, self.splitter) for each in batches)
        return (self._tagged(each, outputs or {}, min_confidence, point) for each in cut)

    def operating_point(self, **target: Unpack[Target]) -> OperatingPoint | None:
        return resolve_target(self.curve, self.contents.system.label_set.types, **target)

    def curve(self, type: str | None, match: Match) -> Curve:
        curves, types = self.contents.system.curves, self.contents.types
        if self.task == "tokens":
            raise VoteensError(f"{self.origin} gives every token a label, so it has no recall or precision to choose.")
        if curves is None:
            raise VoteensError(
                f"{self.origin} cannot promise a recall or a precision: it is of an older format, or was tuned with no "
                "gold entities. Run it again with this version of voteens, and with a dev set, folds or --gold."
            )
        if match not in get_args(Match):
            raise VoteensError(f"match cannot be '{match}'. {nearest_hint(str(match), get_args(Match))}")
        if type is not None and type not in types:
            raise VoteensError(f"{self.origin} has no type '{type}'. {nearest_hint(type, types)}")
        if not (curve := curves.get(match, type)):
            raise VoteensError(f"nothing can be promised for {type}: in tuning, none was labelled or none was found.")
        return curve

    def batches(self, documents: Iterable[Document], batch_tokens: int | None = None) -> Iterator[list[Document]]:
        """Sentences of tokens, lines and other documents are kept apart, as each is cut and shown in its own way.

        If a feature set reads documents, a batch of sentences of tokens ends only before one that starts a document.
        """
        limit = batch_tokens or BATCH_TOKENS
        for (is_raw, _), alike in groupby(documents, lambda each: (each.tokenized is None, each.is_line)):
            batch: list[Document] = []
            size = 0
            for each in alike:
                if size >= limit and each.tokenized and each.tokenized.starts_document:
                    yield batch
                    batch, size = [], 0
                batch.append(each)
                size += len(each.tokenized.tokens) if each.tokenized else len(each.text) // _CHARACTERS_A_TOKEN + 1
                if size >= limit and (is_raw or not self._reads_documents):
                    yield batch
                    batch, size = [], 0
                elif size > limit + MAX_DOCUMENT_TOKENS:
                    raise VoteensError(
                        f"{each.file or 'input'}:{each.line}: this model reads whole documents, and this is over the "
                        f"limit of {MAX_DOCUMENT_TOKENS:,} tokens. Mark where documents start, as -DOCSTART- does."
                    )
            if batch:
                yield batch

    def _check_can_tag(self) -> None:
        if self.contents.inputs and any(origin.name in self.contents.inputs for origin in self.contents.system.origins):
            raise VoteensError(
                f"{self.origin} votes over the outputs of {', '.join(self.contents.inputs)}, so it cannot tag text by "
                "itself. Use `voteens vote` with their files."
            )

    def _check_min_confidence(self, least: float) -> None:
        if not 0 <= least <= 1:
            raise VoteensError(f"the least confidence must be from 0 to 1, not {least:g}.")
        if least and self.task == "tokens":
            raise VoteensError(f"{self.origin} gives every token a label, so none can be dropped for low confidence.")
        if least and not self.contents.system.calibration:
            raise VoteensError(f"{self.origin} was trained with no dev set or folds, so it has no confidences.")

    def _tagged(
        self, batch: CutDocuments, outside: Mapping[str, Aligned], least: float, point: OperatingPoint | None
    ) -> Tagged:
        system, text = self.contents.system, masked(batch.text) if self.contents.masks else batch.text
        if not len(text):
            nothing = Spans.from_triples([])
            return Tagged(batch, nothing, False, Trace({}, lambda: nothing, {"kept": nothing}, {}))
        fault = f"{self.origin} failed on this text: it is damaged, or a plugin that it uses has a fault"

        def candidates() -> Spans:
            with _blaming(fault):
                return _at_least(system.candidates(answers | self._leaning_answers(seen), text, usual), 0)

        # Recognizers and other learners wrap libraries that may not be safe in threads.
        with _blaming(fault), nullcontext() if self._is_linear else self._turn:
            answers, seen = self._answers(batch, text, outside)
            usual = system.decide(answers, text)
            kept, covering = choose(point, candidates(), usual, system.nesting) if point else (usual, usual)
            entities = self._finished(covering, batch.text, least)
        steps: dict[Reason, Spans] = {"kept": kept, "widened": covering, "rule": entities}
        if self._keepers:
            steps = {"keep": always_kept((each, answers[MemberOrigin(each.name)]) for each in self._keepers), **steps}
            entities = laid_over(steps["keep"], entities, system.nesting)
        silence = self._silence(batch, answers)
        entities = answered(entities, silence.tokens)
        trace = Trace(answers, candidates, steps, {**system.thresholds, **(point.thresholds if point else {})})
        return Tagged(batch, entities, system.calibration is not None, trace, silence)

    def _leaning_answers(self, seen: Text) -> dict[MemberOrigin, Aligned]:
        return {
            MemberOrigin(name, variant): Aligned(entities)
            for name, fit in self._leaning_fits.items()
            for variant, entities in fit.outputs(seen).items()
        }

    def _silence(self, batch: CutDocuments, answers: Mapping[MemberOrigin, Aligned]) -> Silence:
        if all(each.abstained is None for each in answers.values()):
            return _NO_SILENCE
        heard = {origin.name: answers[origin].abstained for origin in self.contents.system.origins}
        features = {name for fit in self.fits.values() for name in names_read(fit.coder.states)}
        features |= {each.name for each in self._keepers}
        read = {origin.name: each.abstained for origin, each in answers.items() if origin.name in features}
        return Silence(batch.raw.owners, heard, read)

    def _finished(self, entities: Spans, text: Text, least: float) -> Spans:
        """What a rule adds is held to the least confidence too."""
        entities = apply_rules(self._language, self.contents.rules, text, _at_least(entities, least))
        return _at_least(entities, least) if self.contents.rules else entities

    def _answers(
        self, batch: CutDocuments, text: Text, outside: Mapping[str, Aligned]
    ) -> tuple[dict[MemberOrigin, Aligned], Text]:
        """The answers, and what the fits read. `text` may be masked; recognizers get the documents as they are."""
        recognized = self._recognized(batch) if self.contents.recognizers else {}
        answers = {MemberOrigin(name): answer for name, answer in {**outside, **recognized}.items()}
        seen = with_answers(text, recognized) if self.fits and recognized else text
        linear = self._linear_fits.entities(seen) if self._linear_fits else iter(())
        for name, fit in self.fits.items():
            outputs = fit.named(linear, seen) if fit.is_linear else fit.outputs(seen)
            is_flat = len(fit.taggers) == 1
            for variant, entities in outputs.items():
                answers[_origin(name, variant)] = Aligned(entities, is_flat=is_flat)
        return answers, seen

    def _recognized(self, batch: CutDocuments) -> dict[str, Aligned]:
        texts, answers = [document.text for document in batch.documents], {}
        for name, recognize in self._recognizers.items():
            documents = answers_for(name, recognize, texts, self.answer_files.get(name))
            if silent := sum(document.abstains for document in documents):
                message = f"{name} gave no usable answer for {silent:,} of {len(texts):,} texts, and abstains on them."
                warnings.warn(message, VoteensWarning, stacklevel=2)
            answers[name] = over_tokens(documents, batch.raw, batch.text, exactly=batch.cut is not None)
        return answers


def _at_least(entities: Spans, least: float) -> Spans:
    if not len(entities):
        return entities
    entities = entities.with_scores(entities.scores.round(4))
    return entities[entities.scores >= least] if least else entities


@contextmanager
def _blaming(message: str) -> Iterator[None]:
    """A stored state that makes no sense can raise anything, in core or in a plugin."""
    try:
        yield
    except VoteensError:
        raise
    except Exception as error:
        raise VoteensError(f"{message} ({type(error).__name__}: {error}).") from error
