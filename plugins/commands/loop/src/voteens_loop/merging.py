"""A new copy of a run's corpus, with an annotator's corrections and no other change."""

import os
import tempfile
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import attrs

import voteens
from voteens import Corpus, Document, InputFile, Mention, Notice, ReadOptions, Run, TypeMap, VoteensError
from voteens_loop.corrections import Correction, Export, Label, export_name, read_corrections
from voteens_loop.patching import patched
from voteens_loop.runs import (
    MODEL_LABELLED,
    AnyPath,
    Notify,
    as_run,
    chosen_splits,
    locate_data_file,
    warn,
    why_corpus_is_unknown,
)
from voteens_loop.sentences import came_as_tokens


@attrs.frozen
class Merged:
    files: tuple[Path, ...]
    """The new copy of each of the corpus's files."""
    matched: int
    """Sentences of the export that are in the corpus."""
    changed: int
    added: int
    """Entities that are new. A change of type or bounds counts here and in `removed`."""
    removed: int

    def __str__(self) -> str:
        return (
            f"Changed {self.changed:,} of the {self.matched:,} sentences matched: {self.added:,} entities added, "
            f"{self.removed:,} removed. The new copy of the corpus is in:\n"
            + "\n".join(f"  {each}" for each in self.files)
        )


def merge(
    run: Run | AnyPath,
    export: Export,
    output: AnyPath,
    *,
    split: str | None = None,
    to: str | None = None,
    options: ReadOptions | None = None,
    on_notice: Notify | None = None,
) -> Merged:
    """Copy the corpus into a new folder, with the labels that `export` gives the sentences which it holds.

    Files of columns or JSON keep every other byte. Others, or all if `to` names a format, are written anew. `options`
    say how to read the export.
    """
    run, folder, notify = as_run(run), Path(output), on_notice or warn
    names = chosen_splits(run, split, notify)
    if reason := why_corpus_is_unknown(run):
        raise VoteensError(f"{run.folder}: {reason}. Run it again, and merge the same corrections into that run.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VoteensError(f"{folder}: a corpus is never changed in place. Name a new or empty --output folder.")
    corrections, matched = read_corrections(run, export, options or ReadOptions(), names, notify)
    corpus_options = _options_of_corpus(run)
    known = dict.fromkeys(name for corpus in run.splits.values() for name in corpus.files)
    files = {
        name: _CorpusFile.read(locate_data_file(run, name), corpus_options)
        for name in known
        if Path(name).name != MODEL_LABELLED
    }
    types = _TypeNamesInFiles.of(run, files)
    for each in corrections:
        if each.document.file in files:
            files[each.document.file].correct(each, types)
    for notice in types.notices(export_name(export)):
        notify(notice)
    written = _write(list(files.values()), folder, corpus_options, to, notify)
    added, removed = (sum(len(getattr(each, side)) for each in corrections) for side in ("added", "removed"))
    return Merged(written, matched, len(corrections), added, removed)


def _options_of_corpus(run: Run) -> ReadOptions:
    """As the run read it."""
    data = run.results.experiment.get("data", {})
    keys = data.keys() & attrs.fields_dict(ReadOptions).keys()
    given: dict[str, Any] = {key: tuple(data[key]) if isinstance(data[key], list) else data[key] for key in keys}
    return attrs.evolve(ReadOptions(**given), task=run.results.task)


@attrs.define
class _CorpusFile:
    """A file of the corpus as it is now, with its own names of types."""

    path: Path
    corpus: Corpus
    documents: list[Document]
    lines: list[int]
    changes: dict[int, Document] = attrs.field(factory=dict)

    @classmethod
    def read(cls, path: Path, options: ReadOptions) -> Self:
        if not path.is_file():
            raise VoteensError(
                f"{path}: the run read this file, and it is not there now. Put it back or, after `combine`, merge from "
                "the folder in which you ran that."
            )
        corpus = voteens.read_corpus(path, options)
        documents = corpus.documents(with_sentences=came_as_tokens(corpus))
        return cls(path, corpus, documents, [each.line for each in documents])

    def find(self, part: Document) -> tuple[int, int] | None:
        """The document that holds a run's sentence or stretch of text, and where. The run may lack a serial number."""
        last = bisect_right(self.lines, part.line)
        first = bisect_right(self.lines, self.lines[last - 1] - 1) if last else 0
        holders = [at for at in range(first, last) if part.text in self.documents[at].text]
        if not holders:
            return None
        at = min(holders, key=lambda at: (self.documents[at].id != part.id, len(self.documents[at].text)))
        return at, self.documents[at].text.rindex(part.text)

    def correct(self, correction: Correction, types: "_TypeNamesInFiles") -> None:
        changed = VoteensError(
            f"{self.path}:{correction.document.line}: this has changed since the run. Run the experiment again, and "
            "merge the same corrections into that run."
        )
        if (found := self.find(correction.document)) is None:
            raise changed
        at, shift = found
        document = self.changes.get(at, self.documents[at])
        kept, gone = list(document.entities), []
        for label in correction.removed:
            if not (same := _mentions_at(kept, label, shift)):
                raise changed
            gone.append(max(same, key=lambda each: types.type_map.new_type(each.type) == label[0]))
            kept.remove(gone[-1])
        for kind, start, end in sorted(correction.added):
            start, end = start + shift, end + shift
            name = types.name_in_file(
                kind, document.text[start:end], [m for m in gone if m.start < end and start < m.end]
            )
            if not self.corpus.entities.nests:
                # The annotator never saw an entity whose type the run drops, and a flat file has no room for both.
                shown = correction.document.entities
                hidden = [
                    m for m in kept if m.start < end and start < m.end and not _mentions_at(shown, _label(m), -shift)
                ]
                kept = [each for each in kept if each not in hidden or each not in self.documents[at].entities]
            kept.append(Mention(name, start, end, document.text[start:end]))
        self.changes[at] = attrs.evolve(document, entities=tuple(sorted(kept, key=lambda m: (m.start, -m.end))))

    def corrected(self) -> Corpus:
        documents = [self.changes.get(at, each) for at, each in enumerate(self.documents)]
        if not came_as_tokens(self.corpus):
            return Corpus.from_documents(documents)
        cut = Corpus.from_documents(attrs.evolve(each, tokenized=None) for each in documents)
        if cut.entities.cuts is not None:
            place = self.corpus.place(cut.entities.starts[cut.entities.cuts.any(axis=1)][0])
            raise VoteensError(f"{place}: a correction starts or ends inside this token. Make it cover whole tokens.")
        return attrs.evolve(self.corpus, entities=cut.entities)


def _label(mention: Mention) -> Label:
    return mention.type, mention.start, mention.end


def _mentions_at(mentions: Iterable[Mention], label: Label, shift: int) -> list[Mention]:
    return [each for each in mentions if (each.start, each.end) == (label[1] + shift, label[2] + shift)]


@attrs.define
class _TypeNamesInFiles:
    """A run may have renamed the corpus's types, and corrections must go back under the corpus's own names."""

    type_map: TypeMap
    """From the files' names to the run's. It is read off the run's entities, since a run may have no model."""
    counts: Counter[str]
    """The files' entities, by their names of types."""
    by_words: dict[tuple[str, str], str]
    guessed: Counter[tuple[str, str]] = attrs.field(factory=Counter)
    new: Counter[str] = attrs.field(factory=Counter)

    @classmethod
    def of(cls, run: Run, files: Mapping[str, _CorpusFile]) -> Self:
        pairs, by_words = Counter[tuple[str, str]](), {}
        for part in (each for corpus in run.splits.values() for each in corpus.documents() if each.entities):
            if (file := files.get(part.file)) and (found := file.find(part)):
                at, shift = found
                names = {(m.start - shift, m.end - shift): m.type for m in file.documents[at].entities[::-1]}
                for each in part.entities:
                    if name := names.get((each.start, each.end)):
                        pairs[name, each.type] += 1
                        by_words[each.type, each.text] = name
        counts = Counter(m.type for file in files.values() for document in file.documents for m in document.entities)
        # The commonest pair of a name comes last, and so stands.
        renames = dict.fromkeys(counts, "O") | dict(sorted(pairs, key=pairs.__getitem__))
        return cls(TypeMap(renames), counts, by_words)

    def names_for(self, kind: str) -> list[str]:
        """The files' names that the run reads as this type, commonest first."""
        return [name for name, _ in self.counts.most_common() if self.type_map.new_type(name) == kind]

    def name_in_file(self, kind: str, words: str, replaced: Sequence[Mention]) -> str:
        if not (names := self.names_for(kind)):
            self.new[kind] += kind not in self.counts
            return kind
        hints = (each.type for each in replaced if each.type in names)
        if name := next(hints, self.by_words.get((kind, words))):
            return name
        self.guessed[kind, names[0]] += len(names) > 1
        return names[0]

    def notices(self, place: str) -> Iterable[Notice]:
        for (kind, name), count in (+self.guessed).items():
            choices = ", ".join(sorted(self.names_for(kind)))
            message = f"{kind} stands for {choices}, and {count:,} new entities get the commonest, {name}."
            yield Notice(f"{message} To choose, label them with one of those.", place)
        for kind, count in (+self.new).items():
            yield Notice(f"{count:,} new entities are of the type {kind}, which the corpus does not have.", place)


def _write(
    files: list[_CorpusFile], folder: Path, options: ReadOptions, to: str | None, notify: Notify
) -> tuple[Path, ...]:
    """The folder appears only once it is whole."""
    corpora = [each.corrected() for each in files]
    contents = [
        None if to else _patched_content(each, corpus, options) for each, corpus in zip(files, corpora, strict=True)
    ]
    is_anew = None in contents
    if is_anew and not to:
        reason = "this file's labels cannot be edited where they stand, so the copy is written anew, as JSON lines."
        notify(Notice(f"{reason} --to names another format.", str(files[contents.index(None)].path)))
    paths = [Path(os.path.abspath(each.path)) for each in files]  # noqa: PTH100 - links keep their names.
    names = [each.relative_to(os.path.commonpath([path.parent for path in paths])) for each in paths]
    names = [each.with_name(f"{each.name}.{(to or 'jsonl').lower()}") for each in names] if is_anew else names
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.resolve().parent) as staging:
            for name, corpus, content in zip(names, corpora, contents, strict=True):
                voteens.make_folder((path := Path(staging, "copy", name)).parent)
                if is_anew or content is None:
                    format = to or ("jsonl" if came_as_tokens(corpus) else "spans")
                    voteens.write_corpus(corpus, path, format, task=options.task)
                else:
                    voteens.write_output(path, content)
            if folder.exists():
                Path(staging, "copy").chmod(Path(staging, "copy").stat().st_mode & folder.stat().st_mode | 0o700)
            Path(staging, "copy").replace(folder.resolve())
    except OSError as error:
        raise VoteensError(f"{folder}: cannot write there: {error.strerror}.") from None
    return tuple(folder / name for name in names)


def _patched_content(file: _CorpusFile, corrected: Corpus, options: ReadOptions) -> bytes | None:
    """None unless the edited file reads back as just what was wanted."""
    content = file.path.read_bytes()
    # The labels of a file such as brat's need the text that is beside it, so a lone copy must be readable too.
    edited = patched(content, file.corpus, corrected, sorted(file.changes), options) if file.changes else content
    try:
        again = None if edited is None else voteens.read_corpus(InputFile(file.path.name, edited), options)
    except VoteensError:
        again = None
    if again and _contents(again) == _contents(corrected):
        return edited
    if corrected.entities.nests and not file.corpus.entities.nests:
        inner = corrected.entities[~corrected.entities.found_in(corrected.entities.outermost())]
        raise VoteensError(
            f"{corrected.place(inner.starts[0])}: two corrected entities overlap here, which this file cannot hold. "
            "Remove one, or write a format that nests with --to jsonl."
        )
    return None


def _contents(corpus: Corpus) -> list[tuple[str, list[Label]]]:
    return [(each.text, sorted(map(_label, each.entities))) for each in corpus.documents()]
