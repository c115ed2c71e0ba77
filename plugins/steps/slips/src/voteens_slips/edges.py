"""Entities with offsets that no tagger of tokens can find exactly, and offsets that look like slips."""

from collections.abc import Iterator, Mapping

import numpy as np

from voteens import Corpus, Notice, whole_words

_SUSPECT_SHARE_INSIDE_WORDS = 0.05


def edge_notices(splits: Mapping[str, Corpus], least_share: float = 0) -> Iterator[Notice]:
    for name, corpus in ((name, corpus) for name, corpus in splits.items() if corpus.raw):
        entities = corpus.entities
        uneven = entities[np.flatnonzero(entities.all_cuts().any(axis=1))]
        if len(uneven) > least_share * len(entities):
            yield Notice(
                f"the cutting cannot express {len(uneven):,} of the {len(entities):,} entities of {name}, the first "
                "here: they start or end inside a token, or run over a sentence's end. They are scored as given, and "
                "members that are trained miss them.",
                corpus.place(uneven.starts[0]),
            )
        mentions = [(document.text, each) for document in corpus.documents() for each in document.entities]
        inside = [at for at, (text, m) in enumerate(mentions) if whole_words(text, m.start, m.end) != (m.start, m.end)]
        if len(inside) > _SUSPECT_SHARE_INSIDE_WORDS * len(entities):
            yield Notice(
                f"{len(inside):,} of the {len(entities):,} entities of {name} start or end in the middle of a word, "
                f"such as {mentions[inside[0]][1].text[:60]!r} here. If that is not meant, check the offsets.",
                corpus.place(entities.starts[inside[0]]),
            )
