"""A run's labelled sentences on disk, with their files, lines and candidates: one archive for each split."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from voteens.base.archive import ArchiveError, pack, unpack
from voteens.base.arrays import State
from voteens.base.errors import VoteensError
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.raw_text import RawText
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.results import Run

_SPLITS = ("train", "cross_validated", "dev", "test")


def split_files(run: Run) -> Iterator[tuple[str, bytes]]:
    """Each file's name in the run folder, and its content."""
    for split, corpus in run.splits.items():
        text, raw, candidates = corpus.text, corpus.raw, run.candidates.get(split)
        file_ids = {name: index for index, name in enumerate(dict.fromkeys(corpus.files))}
        state = {
            "text": {"tokens": text.tokens, "offsets": text.offsets, "documents": text.documents},
            "entities": attrs.asdict(corpus.entities, recurse=False),
            "files": list(file_ids),
            "ids": [known_as for known_as, _ in corpus.records],
            "file_ids": np.array([file_ids[name] for name in corpus.files], dtype=np.int32),
            "line_steps": np.diff(corpus.lines, prepend=0),  # They pack far smaller than the lines do.
            "raw": raw and {"documents": list(map(_described, raw.documents)), "starts": raw.starts, "ends": raw.ends},
            "candidates": None if candidates is None else attrs.asdict(candidates, recurse=False),
        }
        yield _name(split), pack(state)


def read_splits(folder: Path) -> tuple[dict[str, Corpus], dict[str, Spans]]:
    """The corpus and the candidates of each split that has them."""
    splits, candidates = {}, {}
    for split in _SPLITS:
        if not (path := folder / _name(split)).exists():
            continue
        try:
            state = unpack(path)
            splits[split] = _corpus(state)
            if state["candidates"]:
                candidates[split] = _spans(state["candidates"])
        except (ArchiveError, LookupError, TypeError, ValueError):
            raise VoteensError(f"{path}: this is no longer as the run wrote it. Run the experiment again.") from None
    return splits, candidates


def splits_of_format_1(run: Run) -> tuple[dict[str, Corpus], dict[str, Spans]]:
    """It kept only predictions. Their file gives the lines, and the share of members in favour gives the chances."""
    splits, candidates = {}, {}
    for split, gold in run.gold.items():
        file = run.folder / "predictions" / split / f"{run.results.selected}.conll"
        lines = np.arange(len(gold.text)) + gold.text.sentence_ids + 1  # A blank line follows each sentence.
        splits[split] = attrs.evolve(gold, files=(str(file),) * gold.text.sentence_count, lines=lines)
        members = [name for name, system in run.results.systems.items() if system.kind == "classifier"]
        votes = Counter(entity for name in members for entity in run.predictions[split][name])
        candidates[split] = Spans.from_scored((*entity, count / (len(members) + 1)) for entity, count in votes.items())
    return splits, candidates


def _name(split: str) -> str:
    return f"sentences-{split}.zip"


def _described(document: Document) -> list[object]:
    return [document.text, document.id, document.sentences is not None, document.file, document.line]


def _corpus(state: State) -> Corpus:
    text, raw = Text(**state["text"] | {"tokens": tuple(state["text"]["tokens"])}), state["raw"]
    if raw:
        documents = tuple(
            Document(typed, (), known_as, sentences=() if had_tokens else None, file=file, line=line)
            for typed, known_as, had_tokens, file, line in raw["documents"]
        )
        raw = RawText(documents, raw["starts"], raw["ends"])
    files = tuple(state["files"][index] for index in state["file_ids"].tolist())
    records: tuple[Any, ...] = tuple((known_as, {}) for known_as in state.get("ids", ()))
    return Corpus(text, _spans(state["entities"]), files, np.cumsum(state["line_steps"]), raw=raw, records=records)


def _spans(fields: State) -> Spans:
    return attrs.evolve(Spans(**fields), types=tuple(fields["types"]))
