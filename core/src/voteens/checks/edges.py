"""Entities with offsets that no tagger of tokens can find exactly."""

from collections.abc import Iterator, Mapping

import numpy as np

from voteens.base.errors import Notice
from voteens.corpus.corpus import Corpus


def edge_notices(splits: Mapping[str, Corpus], least_share: float = 0) -> Iterator[Notice]:
    for name, corpus in splits.items():
        entities = corpus.entities.outermost()
        uneven = entities[np.flatnonzero(entities.all_cuts().any(axis=1))]
        if len(uneven) > least_share * len(entities):
            yield Notice(
                f"{len(uneven):,} of the {len(entities):,} entities of {name} start or end inside a token, or run over "
                "a sentence's end, the first here. They are scored as given, and members that are trained find only "
                "whole tokens of one sentence. If that is not meant, check the offsets.",
                corpus.place(uneven.starts[0]),
            )
