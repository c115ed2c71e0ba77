"""The text that some outputs are about, when no gold file says what it is."""

from collections.abc import Sequence

import attrs
import numpy as np

from voteens import Bools, Corpus, Ints, LineSplitter
from voteens_alignment.matching import UNMATCHED
from voteens_alignment.overlay import Overlay


def complete(text: Corpus, outputs: Sequence[Corpus], split: LineSplitter | None) -> Corpus:
    waiting = list(outputs)
    # An output may share documents only with one that is added later.
    while overlay := next((found for each in waiting if (found := Overlay.of(text, each)).is_same_text), None):
        waiting.remove(overlay.output)
        text = _completed(overlay, split)
    return text


def _completed(overlay: Overlay, split: LineSplitter | None) -> Corpus:
    """The reference, with the documents that only the output has, and the fields that only its copy of one has."""
    text, output = overlay.reference, overlay.output
    if not overlay.shared_ids and (bool(text.raw) != bool(output.raw) or len(overlay.matched) == len(overlay.new.run)):
        return text
    documents, offered = text.documents(), output.documents()
    following, is_new = _places_in_reference(overlay, len(offered))
    if overlay.shared_ids:
        known, told_apart = {str(each.id) for each in documents}, set(overlay.new_units.ids) - overlay.shared_ids
        for at, name in ((at, str(each.id)) for at, each in enumerate(offered) if each.id is not None):
            is_new[at] = name not in known and (is_new[at] or name in told_apart)
    fields = {str(each.id): each.fields for each in offered if each.fields and str(each.id) in overlay.shared_ids}
    if not (is_new.any() or any(fields.get(str(each.id), {}).keys() - each.fields.keys() for each in documents)):
        return text
    documents = [attrs.evolve(each, fields={**fields.get(str(each.id), {}), **each.fields}) for each in documents]
    placed = [*((following[at], offered[at]) for at in np.flatnonzero(is_new).tolist()), *enumerate(documents)]
    return Corpus.from_documents((each for _, each in sorted(placed, key=lambda pair: pair[0])), split=split)


def _places_in_reference(overlay: Overlay, count: int) -> tuple[Ints, Bools]:
    """For each of the output's documents: the reference's that it goes before, and whether its text is new there."""
    text, owners, numbers = overlay.reference, _owners(overlay.output), np.arange(count)
    matched = np.flatnonzero(overlay.sentence_places != UNMATCHED)
    places = np.append(overlay.sentence_places[matched], text.text.sentence_count)
    following = places[np.searchsorted(owners[matched], numbers)]
    is_stray = np.isin(numbers, owners[np.diff(overlay.new.sentences) > 0]) & ~np.isin(numbers, owners[matched])
    # Where the reference has a sentence of its own in the gap, the stray is that one, garbled.
    is_answered = np.append(np.logical_or.reduceat(~overlay.unanswered(), text.text.offsets[:-1]), True)
    end = len(text.raw.documents) if text.raw else text.text.sentence_count
    return np.append(_owners(text), end)[following], is_stray & is_answered[following - 1]


def _owners(corpus: Corpus) -> Ints:
    """Each sentence's place in `corpus.documents()`."""
    return corpus.text.documents if corpus.raw else np.arange(corpus.text.sentence_count)
