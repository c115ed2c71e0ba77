"""A model, as Python callers hold it."""

import io
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import starmap
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias, TypeVar, Unpack

import attrs

from voteens.base.arrays import offsets_of
from voteens.base.errors import Notice, VoteensError, give_notices
from voteens.base.files import write_output
from voteens.base.limits import MAX_DOCUMENT_CHARACTERS
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document, Mention
from voteens.corpus.labels import Task
from voteens.corpus.scoring import Match
from voteens.corpus.sentences import Sentence
from voteens.corpus.silence import Silence
from voteens.corpus.text import has_words
from voteens.corpus.type_map import TypeMap
from voteens.formats.label_lists import LabelLists, write_labels
from voteens.formats.outputs import read_outputs
from voteens.formats.reading import Readable, read_documents
from voteens.interfaces.results import Curve
from voteens.interfaces.source import ReadOptions
from voteens.interfaces.target import OperatingPoint, Target
from voteens.models.explanation import Explanation

if TYPE_CHECKING:
    from voteens.models.engine import Engine

T = TypeVar("T")

Texts: TypeAlias = Iterable[str | Document | Sentence] | PathLike[str] | Corpus
_TAG_INPUT = "Give raw text as one string, or a list of sentences that are each a list of tokens."


@attrs.frozen(eq=False, repr=False)
class Model:
    """A selected system. It comes from `voteens.load` or `voteens.learn_vote`. Threads may share it."""

    _engine: "Engine"

    def __repr__(self) -> str:
        return f"<voteens.Model {self.name}>"

    @property
    def name(self) -> str:
        """The selected system's name in its run."""
        return self._engine.contents.system.name

    @property
    def types(self) -> tuple[str, ...]:
        return self._engine.contents.types

    @property
    def type_map(self) -> TypeMap:
        """How its run renamed the types of its data, by `data.tagset` and `data.map`."""
        return self._engine.contents.type_map

    @property
    def task(self) -> Task:
        return self._engine.task

    @property
    def script(self) -> str | None:
        """The script of most of its training text, such as `Devanagari`, as the letters' Unicode names begin."""
        return self._engine.contents.script

    @property
    def reads_whole_files(self) -> bool:
        """Whether it learned from documents of several lines, and so takes a text file as one, not line by line."""
        return self._engine.reads_whole_files

    def warm(self) -> Self:
        """Start every member now, by tagging a sentence. Raises VoteensError if one fails or gives no answer."""
        self._engine.warm()
        return self

    def tag(
        self, text: str | Iterable[Sequence[str] | Sentence], *, min_confidence: float = 0.0, **target: Unpack[Target]
    ) -> list[Sentence]:
        """Tag raw text, or sentences that are already tokens. A `Sentence` can bring extra columns."""
        documents: Iterable[Document]
        if isinstance(text, str) and self.reads_whole_files:
            documents = [attrs.evolve(_as_document(0, text), line=1, is_line=True)]
        elif isinstance(text, str):
            lines = enumerate(io.StringIO(text, newline=None), 1)
            documents = (Document(line.removesuffix("\n"), line=number, is_line=True) for number, line in lines)
        else:
            documents = map(Document.of_sentence, map(_as_sentence, _in_order(text)))
        return [
            each
            for tagged in self._engine.tag(documents, min_confidence, self.operating_point(**target))
            for each in tagged.sentences()
        ]

    def tag_documents(
        self, texts: Texts, *, min_confidence: float = 0.0, **target: Unpack[Target]
    ) -> Iterator[Document]:
        """A document for each text, in order and in constant memory. Offsets index the very string that was given.

        A `Document` in place of a string keeps its `id` and `fields`. A `Path` or a `Corpus` is read as `tag` reads.
        """
        batches = self._engine.tag(self._read(texts), min_confidence, self.operating_point(**target))
        return (each for tagged in batches for each in tagged.documents())

    def candidates(self, texts: Texts) -> Iterator[tuple[Document, tuple[Mention, ...]]]:
        """Each document as `tag_documents` gives it but with its `sentences`, and all that was proposed in it.

        The candidates include those that the vote rejected, may overlap, and have their chance as `confidence`.
        """
        return (each for tagged in self._engine.tag(self._read(texts)) for each in tagged.candidates())

    def explain(self, texts: Texts, **target: Unpack[Target]) -> Iterator[Explanation]:
        """For each text: its answer, each member's own, and what became of each candidate."""
        batches = self._engine.tag(self._read(texts), point=self.operating_point(**target))
        return (each for tagged in batches for each in tagged.explanations())

    def operating_point(self, **target: Unpack[Target]) -> OperatingPoint | None:
        """The thresholds and promises that `recall=` and `precision=` lead to, or None if neither is given.

        Raises VoteensError if they cannot be promised.
        """
        return self._engine.operating_point(**target) if target else None

    def curve(self, type: str | None = None, match: Match = "covered") -> Curve:
        """Recall and precision at each threshold, overall or for one type. Raises VoteensError if there is no curve."""
        return self._engine.curve(type, match)

    def vote(
        self,
        outputs: Mapping[str, LabelLists],
        *,
        min_confidence: float = 0.0,
        layer: int | None = None,
        **target: Unpack[Target],
    ) -> list[list[str]]:
        """One BIO labelling from each named tagger's labels, which may be in any scheme.

        Labels hold one `layer` of entities that nest: 0 is the outermost, 1 those just inside them, and so on.
        """
        engine = self._engine
        if engine.fits or engine.contents.recognizers:
            raise VoteensError(f"{engine.origin} has trained members, which need the tokens. Use `voteens vote`.")
        (voted, silence), first = self._voted(outputs, min_confidence, target), next(iter(outputs.values()))
        if silence.tokens is not None:
            place = voted.place(int(silence.tokens.argmax()))
            raise VoteensError(f"{place}: there is no answer here, which labels cannot say. Use Model.vote_documents.")
        # A list of labels may be empty, as no sentence of a corpus is.
        is_listed = not has_words(voted.text)
        offsets = offsets_of([len(labels) for labels in first]) if is_listed else voted.text.offsets
        entities = voted.entities
        if layer is None and entities.nests:
            give_notices([Notice("labels hold only the outermost entities. For those inside, pass layer=1.")], None)
        for _ in range(layer or 0):
            entities = entities[~entities.found_in(entities.outermost())]
        return write_labels(entities, offsets, engine.task)

    def vote_documents(
        self, outputs: Mapping[str, Readable], *, min_confidence: float = 0.0, **target: Unpack[Target]
    ) -> list[Document]:
        """One answer, with confidences, from each named tagger's documents, corpus or file."""
        voted, silence = self._voted(outputs, min_confidence, target)
        if len(voted.text) and not has_words(voted.text):
            raise VoteensError("give each tagger's output as voteens.Document values. For labels, use Model.vote.")
        return silence.all_marked(voted.documents())

    def _voted(self, outputs: Mapping[str, Readable], min_confidence: float, target: Target) -> tuple[Corpus, Silence]:
        from voteens.models.outside_votes import vote_over

        engine = self._engine
        corpora = read_outputs(outputs, ReadOptions(task=engine.task), engine.registry, split=engine.splitter)
        voted, silence = vote_over(engine, corpora, "characters", min_confidence, self.operating_point(**target))
        give_notices(voted.notices, None)
        return voted, silence

    def _read(self, texts: Texts) -> Iterator[Document]:
        if isinstance(texts, PathLike | Corpus):
            options = ReadOptions(task=self.task, needs_labels=False, whole_files=self.reads_whole_files)
            return read_documents(texts, options)
        if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable) or hasattr(texts, "columns"):
            raise VoteensError(f"give a list, a generator or a column of strings, not {reprlib.repr(texts)}.")
        return starmap(_as_document, enumerate(texts))

    def save(self, path: str | PathLike[str]) -> None:
        write_output(Path(path), self._engine.contents.pack())


def _as_document(number: int, text: str | Document | Sentence) -> Document:
    if isinstance(text, Document | Sentence):
        return text if isinstance(text, Document) else Document.of_sentence(text)
    if not isinstance(text, str):
        raise VoteensError(f"text {number} (from 0) is {reprlib.repr(text)}, not a string. In pandas, use fillna('').")
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise VoteensError(
            f"text {number} (from 0) is over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters. Cut it."
        )
    return Document(text)


def _as_sentence(tokens: Sequence[str] | Sentence) -> Sentence:
    if isinstance(tokens, Sentence):
        return tokens
    listed = tuple(_in_order(tokens))
    for token in () if set(map(type, listed)) == {str} and all(listed) else listed:
        if not (isinstance(token, str) and token):
            raise VoteensError(f"a token must be a string that is not empty, not {reprlib.repr(token)}. {_TAG_INPUT}")
    return Sentence(listed)


def _in_order(items: Iterable[T]) -> Iterator[T]:
    """Refuses a missing value, such as None or nan, and what would yield letters, bytes, keys or any order."""
    if isinstance(items, list):
        return iter(items)
    if not isinstance(items, str | bytes | Mapping | Set):
        with suppress(TypeError):
            return iter(items)
    raise VoteensError(f"cannot tag {reprlib.repr(items)}. {_TAG_INPUT}")
