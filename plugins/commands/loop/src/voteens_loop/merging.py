"""A new copy of a run's corpus, with an annotator's corrections and no other change."""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import attrs

import voteens
from voteens import Corpus, Document, Mention, Notice, ReadOptions, Run, VoteensError
from voteens_loop.corpus_file import Change, CorpusFile, Place
from voteens_loop.corrections import Correction, Export, export_name, read_corrections
from voteens_loop.disputes import adjudicate
from voteens_loop.passages import Passage, passages_of
from voteens_loop.patching import patched_versions
from voteens_loop.runs import (
    AnyPath,
    Notify,
    as_run,
    chosen_splits,
    locate_data_file,
    options_of_corpus,
    warn,
    why_corpus_is_unknown,
)
from voteens_loop.type_names import TypeNames

_MOST_LISTED = 20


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
        files = (
            [str(each) for each in self.files] if len(self.files) <= _MOST_LISTED else [os.path.commonpath(self.files)]
        )
        return (
            f"Changed {self.changed:,} of the {self.matched:,} sentences matched: {self.added:,} entities added, "
            f"{self.removed:,} removed. The new copy of the corpus is in:\n" + "\n".join(f"  {each}" for each in files)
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

    The files keep all else that is in them, or the merge is refused. If `to` names a format, they are written anew in
    that. `options` say how to read the export. Of a run with no gold labels, the corpus is its combined text, and
    the adjudicated records are also written alone, as a gold file.
    """
    run, folder, notify = as_run(run), Path(output), on_notice or warn
    names = [] if run.results.judged_on == "nothing" and split is None else chosen_splits(run, split, notify)
    if reason := why_corpus_is_unknown(run):
        raise VoteensError(f"{run.folder}: {reason}. Run it again, and merge the same corrections into that run.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VoteensError(f"{folder}: a corpus is never changed in place. Name a new or empty --output folder.")
    if not names:
        written, matched, counts = adjudicate(run, export, folder, options or ReadOptions(), to, notify)
        return Merged(written, matched, len(counts), sum(x for x, _ in counts), sum(x for _, x in counts))
    passages = [each for name, own in passages_of(run).items() for each in own.listed(name)]
    corrections, matched = read_corrections(run, passages, export, options or ReadOptions(), names, notify)
    known = dict.fromkeys(each.holder.file for each in passages)
    files = {name: CorpusFile.read(locate_data_file(run, name), options_of_corpus(run)) for name in known}
    places = _places(passages, files)
    in_files = (m for file in files.values() for document in file.documents for m in document.entities)
    types = TypeNames.of(run, in_files, _same_entities(files, places))
    _make_changes(corrections, files, places, types)
    changes = [change for file in files.values() for own in file.changes.values() for change in own]
    for kind, count in Counter(new.type for _, new in changes if new and new.type not in types.in_files).items():
        message = f"{count:,} new entities are of the type {kind}, which the corpus does not have."
        notify(Notice(message, export_name(export)))
    written = _write(list(files.values()), folder, to)
    removed, added = (sum(change[side] is not None for change in changes) for side in (0, 1))
    return Merged(written, matched, len(corrections), added, removed)


def _places(passages: Sequence[Passage], files: Mapping[str, CorpusFile]) -> dict[Passage, Place]:
    """Where each starts in its file. One that is no longer there is left out."""
    by_holder: defaultdict[str, defaultdict[int, list[Passage]]] = defaultdict(lambda: defaultdict(list))
    for each in passages:
        by_holder[each.holder.file][id(each.holder)].append(each)
    places: dict[Passage, Place] = {}
    for name, groups in by_holder.items():
        located = files[name].locate([group[0].holder for group in groups.values()])
        for group, place in zip(groups.values(), located, strict=True):
            places |= {each: (place[0], place[1] + each.start) for each in group} if place else {}
    return places


def _as_shown(mention: Mention, passage: Passage, shift: int) -> tuple[int, int]:
    """The offsets that an entity of the file has in a passage: clipped to that, and without white space round it."""
    start, text = max(mention.start - shift, 0), passage.document.text
    words = text[start : max(mention.end - shift, 0)]
    start += len(words) - len(words.lstrip())
    return start, start + len(words.strip())


def _same_entities(
    files: Mapping[str, CorpusFile], places: Mapping[Passage, Place]
) -> Iterator[tuple[Mention, Mention]]:
    """Each of the files' entities with the run's at its offsets, where that leaves no doubt."""
    by_offsets: defaultdict[tuple[str, int, int, int], list[Mention]] = defaultdict(list)
    for name, file in files.items():
        for at, each in ((at, m) for at, document in enumerate(file.documents) for m in document.entities):
            start = each.end - len(each.text.lstrip())
            by_offsets[name, at, start, start + len(each.text.strip())].append(each)
    for passage, (at, shift) in places.items():
        for each in passage.document.entities:
            if len(there := by_offsets[passage.holder.file, at, shift + each.start, shift + each.end]) == 1:
                yield there[0], each


def _make_changes(
    corrections: Sequence[Correction],
    files: Mapping[str, CorpusFile],
    places: Mapping[Passage, Place],
    types: TypeNames,
) -> None:
    undecided = []
    for correction in corrections:
        file = files[correction.passage.holder.file]
        if correction.passage not in places:
            raise _changed_since(file, correction.passage)
        at, shift = places[correction.passage]
        document, gone, added = file.documents[at], _removed(correction, file, at, shift, types), []
        for kind, start, end in sorted(correction.added, key=lambda label: (label[1], -label[2], label[0])):
            new = Mention(kind, shift + start, shift + end, document.text[shift + start : shift + end])
            name, *others = types.choices(kind, new.text, [each for each in gone if _overlap(each, new)])
            if others:
                undecided.append(f"{correction.source}: {new.text[:60]!r} as {kind}: {', '.join([name, *others])}")
            if document.tokenized and not _is_whole_tokens(new, document):
                raise file.inside_a_token(document, new)
            # One that is only retyped keeps its bounds in the file, of which the annotator may have seen less.
            if same := [each for each in gone if _as_shown(each, correction.passage, shift) == (start, end)]:
                new = same[0]
            elif not document.tokenized:
                _refuse_overlap_with_unseen(new, file, at, range(shift, shift + len(correction.passage.document.text)))
            if not any((m.type, m.start, m.end) == (name, new.start, new.end) for m in document.entities):
                added.append(attrs.evolve(new, type=name))
        file.changes.setdefault(at, []).extend(_paired(gone, added))
    if undecided:
        raise VoteensError(
            f"the run reads several of the corpus's types as one, and {len(undecided):,} new entities could have "
            "any of them. In the export, give each one of the corpus's own:\n  " + "\n  ".join(undecided)
        )


def _changed_since(file: CorpusFile, passage: Passage) -> VoteensError:
    return VoteensError(
        f"{file.path}:{passage.line}: this has changed since the run. Run the experiment again, and merge the same "
        "corrections into that run."
    )


def _removed(correction: Correction, file: CorpusFile, at: int, shift: int, types: TypeNames) -> list[Mention]:
    """The entities of the file that the annotator saw and took away."""
    passage, document = correction.passage, file.documents[at]
    gone = []
    for kind, start, end in sorted(correction.removed):
        there = [each for each in document.entities if _as_shown(each, passage, shift) == (start, end)]
        if not (same := [each for each in there if types.type_map.new_type(each.type) == kind]):
            # A tagset's renaming is known only for types that some entity shows whole.
            same = there if len(there) == 1 and types.type_map.new_type(there[0].type) == "O" else []
        if not same:
            raise _changed_since(file, passage)
        gone += same
    return gone


def _refuse_overlap_with_unseen(new: Mention, file: CorpusFile, at: int, seen: range) -> None:
    text = file.documents[at].text
    for each in file.documents[at].entities:
        if _overlap(each, new) and (text[each.start : seen.start] + text[seen.stop : each.end]).strip():
            raise VoteensError(
                f"{file.at(file.documents[at], each)}: a correction overlaps {each.text[:60]!r}, which the annotator "
                "did not see whole, as a split ends inside it. Undo that in the export, and correct it in this file."
            )


def _is_whole_tokens(mention: Mention, document: Document) -> bool:
    starts, ends = zip(*(document.given_sentences() or ())[0], strict=True)
    return mention.start in starts and mention.end in ends


def _overlap(first: Mention, second: Mention) -> bool:
    return first.start < second.end and second.start < first.end


def _paired(gone: Sequence[Mention], added: Sequence[Mention]) -> Iterator[Change]:
    """A new entity that takes the place of an old one is that one, altered, so that its id and relations hold."""
    olds, news = dict.fromkeys(gone), dict.fromkeys(added)
    pairs = [(old, new) for old in gone for new in added if _overlap(old, new)]
    for old, new in sorted(
        pairs, key=lambda x: ((x[0].start, x[0].end) != (x[1].start, x[1].end), x[0].type != x[1].type)
    ):
        if old in olds and new in news:
            del olds[old], news[new]
            yield old, new
    yield from ((old, None) for old in olds)
    yield from ((None, new) for new in news)


def _write(files: Sequence[CorpusFile], folder: Path, to: str | None) -> tuple[Path, ...]:
    """The folder appears only once it is whole."""
    paths = [Path(os.path.abspath(each.path)) for each in files]  # noqa: PTH100 - links keep their names.
    names = [each.relative_to(os.path.commonpath([path.parent for path in paths])) for each in paths]
    names = [each.with_name(f"{each.name}.{to.lower()}") for each in names] if to else names
    try:
        voteens.make_folder(folder.parent)
        with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.resolve().parent) as staging:
            for name, file in zip(names, files, strict=True):
                voteens.make_folder((path := Path(staging, "copy", name)).parent)
                if to:
                    documents = file.corrected_documents()
                    anew = Corpus.from_documents(documents) if documents[0].tokenized else documents
                    voteens.write_corpus(anew, path, to, task=file.options.task)
                else:
                    _write_copy(file, path)
            if folder.exists():
                Path(staging, "copy").chmod(Path(staging, "copy").stat().st_mode & folder.stat().st_mode | 0o700)
            Path(staging, "copy").replace(folder.resolve())
    except OSError as error:
        raise VoteensError(f"{folder}: cannot write there: {error.strerror}.") from None
    return tuple(folder / name for name in names)


def _write_copy(file: CorpusFile, path: Path) -> None:
    """An edited file is kept only if it reads back as just what was wanted."""
    for beside in (file.path.with_suffix(".txt"), *file.path.parent.glob("*.conf")) if file.is_standoff else ():
        voteens.write_output(path.with_name(beside.name), beside.read_bytes())
    content, wanted = file.path.read_bytes(), _contents(file.corrected_documents())
    if not any(file.changes.values()):
        voteens.write_output(path, content)
        return
    for version in patched_versions(content, file):
        voteens.write_output(path, version)
        with suppress(VoteensError):
            if _contents(CorpusFile.read(path, file.options).documents) == wanted:
                return
        path.unlink()
    raise _cannot_edit(file)


def _contents(documents: Sequence[Document]) -> list[tuple[str, bool, list[tuple[int, int, str]]]]:
    return [(x.text, x.abstains, sorted((m.start, m.end, m.type) for m in x.entities)) for x in documents]


def _cannot_edit(file: CorpusFile) -> VoteensError:
    for at, changes in file.changes.items():
        document = file.corrected(at)
        for new in (new for _, new in changes if new and document.tokenized):
            if other := next((each for each in document.entities if each is not new and _overlap(each, new)), None):
                return VoteensError(
                    f"{file.at(document, new)}: the corrected {new.type} {new.text[:60]!r} would overlap the "
                    f"{other.type} {other.text[:60]!r}, which this file cannot hold. Remove one (from this file, if "
                    "the run's map hides it), or write a format that nests with --to jsonl."
                )
    return VoteensError(
        f"{file.path}: its labels cannot be edited where they stand. To write its text and entities anew, without "
        f"anything else that it holds, add --to {'jsonl' if file.documents[0].tokenized else 'spans'}."
    )
