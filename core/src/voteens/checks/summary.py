"""The size of each split, its types, and how many of its entities are new."""

from collections import Counter
from collections.abc import Mapping

from voteens.corpus.copies import is_copy
from voteens.corpus.corpus import Corpus
from voteens.interfaces.results import SplitSummary


def summarise_splits(splits: Mapping[str, Corpus]) -> dict[str, SplitSummary]:
    """Unseen entities are a percentage, given for the splits other than `train` where there is one."""
    seen = set(_entity_words(splits["train"])) if "train" in splits else None
    summaries = {}
    for name, corpus in splits.items():
        unseen = None
        if seen is not None and name != "train" and (entities := _entity_words(corpus)):
            unseen = 100 * sum(words not in seen for words in entities) / len(entities)
        types = corpus.entities.outermost().type_counts()
        inner = dict(Counter(corpus.entities.distinct().type_counts()) - Counter(types))
        uneven = corpus.entities.all_cuts().any(axis=1)
        lost = 100 * float(uneven.mean()) if corpus.raw and uneven.size else None
        summaries[name] = SplitSummary(
            corpus.text.sentence_count,
            len(corpus.text),
            types,
            unseen,
            inexpressible=lost,
            inner=inner,
            repeated=int(is_copy(corpus.text).sum()),
        )
    return summaries


def _entity_words(corpus: Corpus) -> list[tuple[str, ...]]:
    words, ids = corpus.text.words, corpus.text.word_ids.tolist()
    return [tuple(words[index] for index in ids[start:end]) for _, start, end in corpus.entities.outermost()]
