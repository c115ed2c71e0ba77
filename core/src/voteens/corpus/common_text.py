"""The text that some outputs are about, when no gold file says what it is."""

from collections.abc import Sequence

import attrs
import numpy as np

from voteens.corpus.alignment import Alignment, check_is_same_text
from voteens.corpus.corpus import Corpus
from voteens.corpus.letters import Letters
from voteens.corpus.matching import UNMATCHED
from voteens.corpus.overlay import Overlay
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter


def common_text(outputs: Sequence[Corpus], mode: Alignment, split: LineSplitter | None = None) -> Corpus:
    """The fullest output's, with offsets if any has them, and with the sentences or documents that it alone lacks."""
    text = outputs[0]
    if mode == "characters":
        text = max(
            outputs,
            key=lambda each: (
                bool(each.raw),
                len(Letters.of(each.text).run),
                len(each.raw.documents) if each.raw else 0,
            ),
        )
        for output in outputs:
            if bool(output.raw) == bool(text.raw) and Letters.of(output.text).run != Letters.of(text.text).run:
                text = _completed(text, output, split)
    return attrs.evolve(text, entities=Spans.from_triples([]), abstains=None, notices=())


def _completed(text: Corpus, output: Corpus, split: LineSplitter | None) -> Corpus:
    overlay = Overlay.of(text, output)
    check_is_same_text(overlay)
    places = overlay.sentence_places
    matched = np.flatnonzero(places != UNMATCHED)
    strays = np.flatnonzero((places == UNMATCHED) & (np.diff(overlay.new.sentences) > 0))
    following = np.append(places[matched], text.text.sentence_count)[np.searchsorted(matched, strays)]
    # Where the text has a sentence of its own in the gap, the stray is that one, garbled.
    is_answered = np.append(np.logical_or.reduceat(~overlay.unanswered(), text.text.offsets[:-1]), True)
    strays, following = strays[is_answered[following - 1]], following[is_answered[following - 1]]
    if not len(strays):
        return text
    if text.raw and output.raw:
        whole = ~np.isin(output.text.documents[strays], output.text.documents[matched])
        before = np.append(text.text.documents, len(text.raw.documents))[following[whole]]
        added = dict(zip(output.text.documents[strays[whole]].tolist(), before.tolist(), strict=True))
        documents = [*((at, output.raw.documents[own]) for own, at in added.items()), *enumerate(text.raw.documents)]
        return Corpus.from_documents((each for _, each in sorted(documents, key=lambda pair: pair[0])), split=split)
    sentences = [*zip(following.tolist(), output.select(strays).sentences(), strict=True), *enumerate(text.sentences())]
    return Corpus.from_sentences(each for _, each in sorted(sentences, key=lambda pair: pair[0]))
