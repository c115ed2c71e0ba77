"""One export or folder that holds everyone's labels, as an output for each person."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

import attrs

import voteens
from voteens import Corpus, Document, Notice, ReadOptions

Splitter = Callable[[str], Any] | None
_SAW_ALL = 0.8
"""The share of the documents with entities that a user of doccano must have marked, to be taken to have seen all."""


def by_person(outputs: Mapping[str, Corpus] | Any, options: ReadOptions, split: Splitter) -> dict[str, Corpus]:
    """An output for each person, of what they saw. It is given the outputs, or else the one export to be read."""
    return dict(_without_unseen(outputs if isinstance(outputs, Mapping) else _read(outputs, options, split), split))


def _read(source: Any, options: ReadOptions, split: Splitter) -> dict[str, Corpus]:
    """Core names each output as it would a file: by its path or, where it says who labelled, by that person's name."""
    notices: list[Notice] = []
    labelled = defaultdict[str, list[Document]](list)
    options = attrs.evolve(options, side="gold", by_annotator=True)
    for each in voteens.read_documents(source, options, on_notice=notices.append):
        if not each.abstains:
            labelled[f"{each.annotator.replace('/', '-')}.txt" if each.annotator else each.file].append(each)
    people = sorted(labelled)
    return {name: Corpus.from_documents(labelled[name], notices, split=split) for name in people}


def _without_unseen(outputs: Mapping[str, Corpus], split: Splitter) -> Iterator[tuple[str, Corpus]]:
    """doccano exports every document for every user, so one with no entity may be one that the user never opened."""
    users = {name: x.raw.documents for name, x in outputs.items() if x.raw and _is_of_one_user(x.raw.documents)}
    marked = {each.id for documents in users.values() for each in documents if each.entities}
    for name, corpus in outputs.items():
        documents = users.get(name, ())
        is_unseen = [each.id in marked and not each.entities for each in documents]
        if marked <= {each.id for each in documents} and sum(is_unseen) > (1 - _SAW_ALL) * len(marked):
            message = (
                "doccano lists every document for every user. Where a user left empty many that others labelled, they "
                "are taken as not seen. To be exact, export only the approved documents."
            )
            seen = [each for each, unseen in zip(documents, is_unseen, strict=True) if not unseen]
            yield name, Corpus.from_documents(seen, (*corpus.notices, Notice(message)), split=split)
        else:
            yield name, corpus


def _is_of_one_user(documents: tuple[Document, ...]) -> bool:
    return documents[0].annotator == PurePath(documents[0].file).stem
