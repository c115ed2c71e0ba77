"""A voteens model as a spaCy component. spaCy imports this through the `spacy_factories` entry point."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import filter_spans

import voteens

_FILE = "model.voteens"


class VoteensComponent:
    """Sets `doc.ents`, and a span group whose `attrs` hold each span's confidence and exact offsets.

    Where the model has no answer, the tokens' labels are missing rather than `O`, and the group's `attrs` say so.
    """

    def __init__(self, path: str | None, spans_key: str, min_confidence: float) -> None:
        self.spans_key, self.min_confidence = spans_key, min_confidence
        self._path = path
        self._tagger: voteens.Model | None = None

    @property
    def tagger(self) -> voteens.Model:
        """Read when first needed: a saved pipeline names a path that may be gone, and then brings its own copy.

        It is not called `model`, which spaCy reads in every component and takes for a network of its own.
        """
        if self._tagger is None:
            if self._path is None:
                raise voteens.VoteensError('name the model: nlp.add_pipe("voteens", config={"model": "runs/mine"})')
            self._tagger = voteens.load(self._path)
        return self._tagger

    @tagger.setter
    def tagger(self, model: voteens.Model) -> None:
        self._tagger = model

    def __call__(self, doc: Doc) -> Doc:
        [tagged] = self.pipe([doc])
        return tagged

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The model makes its own batches."""
        waiting, read = tee(docs)
        answers = self.tagger.tag_documents((doc.text for doc in read), min_confidence=self.min_confidence)
        for doc, answer in zip(waiting, answers, strict=True):
            spans = (
                (each, doc.char_span(each.start, each.end, each.type, alignment_mode="expand"))
                for each in answer.entities
            )
            placed = [(each, span) for each, span in spans if span]
            facts = {
                "scores": [each.confidence for each, _ in placed],
                "offsets": [[each.start, each.end] for each, _ in placed],
                "abstains": answer.abstains,
                "unanswered_by": list(answer.unanswered_by),
            }
            group = SpanGroup(doc, name=self.spans_key, attrs=facts, spans=[span for _, span in placed])
            doc.spans[self.spans_key] = group
            doc.set_ents(filter_spans(group), default="missing" if answer.abstains else "outside")
            yield doc

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.tagger.save(Path(path) / _FILE)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._tagger = voteens.load(Path(path) / _FILE)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            return (Path(folder) / _FILE).read_bytes()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / _FILE).write_bytes(content)
            return self.from_disk(folder)

    def __reduce__(self) -> tuple[Any, ...]:
        """For `nlp.pipe(n_process=...)` where processes are spawned."""
        return VoteensComponent, (self._path, self.spans_key, self.min_confidence), self.to_bytes()

    def __setstate__(self, content: bytes) -> None:
        self.from_bytes(content)


def make_component(
    nlp: Language, name: str, model: str | None, spans_key: str, min_confidence: float
) -> VoteensComponent:
    return VoteensComponent(model, spans_key, min_confidence)


Language.factory(
    "voteens",
    default_config={"model": None, "spans_key": "voteens", "min_confidence": 0.0},
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    func=make_component,
)
