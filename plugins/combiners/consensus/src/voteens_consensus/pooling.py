"""Outputs that each have a part of a text, as annotators' do, joined in time that follows their sizes."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import chain, pairwise
from typing import Any

import attrs
import numpy as np

from voteens import Corpus, Document, Ints, Spans
from voteens_consensus.poll import Mask

_Record = tuple[str | None, str]
"""A record's id, and its text without spaces."""
_WHOLE = 0.9
"""An output with this share of the records is not one of a part."""
_FEW_CLASHES = 1.02
_SAMPLE, _PIECE, _OPENING = 50, 24, 8


def pool(
    outputs: Sequence[Corpus], text: Corpus | None, split: Callable[[str], Any] | None
) -> tuple[Corpus, list[tuple[Spans, Mask] | None]] | None:
    """All their records or else `text`, and each output's entities there, with the tokens that it has no answer for.

    An output that must be aligned by characters gets None. So does the whole, unless most outputs have only a part.
    """
    corpora = [*outputs, *([text] if text else [])]
    if not all(len(each.text) for each in corpora) or not (keys := _keys(corpora)):
        return None
    count = len(set(chain.from_iterable(keys[: len(outputs)])))
    if sum(len(own) < _WHOLE * count for own in keys[: len(outputs)]) <= len(outputs) / 2:
        return None
    text, order = (text, keys[-1]) if text else _all_records(outputs, keys, split)
    place_of, edges = {key: at for at, key in enumerate(order)}, _edges(text)
    found: list[tuple[Spans, Mask] | None] = []
    for output, own in zip(outputs, keys, strict=False):
        places = np.array([place_of[key] for key in own if key in place_of], dtype=np.int64)
        sizes = edges[places + 1] - edges[places]
        tokens = np.repeat(edges[places] - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        is_alike = tuple(map(text.text.tokens.__getitem__, tokens.tolist())) == output.text.tokens
        found.append(_placed(output, tokens, text) if is_alike and _spaced_alike(text, tokens, output) else None)
    return text, found


def _placed(output: Corpus, tokens: Ints, text: Corpus) -> tuple[Spans, Mask]:
    abstained = np.ones(len(text.text), dtype=bool)
    abstained[tokens] = False if output.abstains is None else output.abstains[output.text.sentence_ids]
    return output.entities.placed_at(tokens).in_order(), abstained


def _spaced_alike(text: Corpus, tokens: Ints, output: Corpus) -> bool:
    """An entity that runs on past its sentence is held by a count of characters, which spaces change."""
    if output.entities.cuts is None:
        return True
    if text.text.gaps is None or output.text.gaps is None:
        return False
    return bool(np.array_equal(text.text.gaps[tokens], output.text.gaps))


def _all_records(
    outputs: Sequence[Corpus], keys: Sequence[Sequence[Hashable]], split: Callable[[str], Any] | None
) -> tuple[Corpus, list[Hashable]]:
    """In the order of their ids if those are numbers, and else in the order that the outputs give them."""
    documents: dict[Hashable, Document] = {}
    for corpus, own in zip(outputs, keys, strict=True):
        for key, each in zip(
            own, corpus.raw.documents if corpus.raw else corpus.documents(with_sentences=True), strict=True
        ):
            first = documents.setdefault(key, each)
            if each.fields.keys() - first.fields.keys():
                documents[key] = _changed(first, fields={**each.fields, **first.fields})
    documents = {key: documents[key] for key in _merged_order(keys[: len(outputs)])}
    ids = [each.id for each in documents.values()]
    if _FEW_CLASHES * len(set(ids) - {None}) < len(ids) - ids.count(None):  # Each output numbered its own.
        documents = {key: _changed(each, id=None) for key, each in documents.items()}
    elif all(isinstance(each, int) for each in ids):
        documents = dict(sorted(documents.items(), key=lambda item: item[1].id or 0))
    text = Corpus.from_documents(documents.values(), split=split)
    return attrs.evolve(text, entities=Spans.from_triples([]), abstains=None), list(documents)


def _merged_order(outputs: Sequence[Sequence[Hashable]]) -> list[Hashable]:
    """A record that the earlier outputs lack goes before the next one in its output that they have, or else last."""
    order: list[Hashable] = []
    for keys in outputs:
        known, before, waiting = set(order), dict[Hashable, list[Hashable]](), list[Hashable]()
        for key in keys:
            if key not in known:
                waiting.append(key)
            elif waiting:
                before[key], waiting = waiting, []
        order = [each for key in order for each in (*before.get(key, ()), key)] if before else order
        order += waiting
    return order


def _changed(document: Document, **changes: Any) -> Document:
    """With the same changes to the sentence that it was read as, if it was."""
    tokenized = document.tokenized and attrs.evolve(document.tokenized, **changes)
    return attrs.evolve(document, tokenized=tokenized, **changes)


def _edges(corpus: Corpus) -> Ints:
    """The first token of each document or sentence, and then the end."""
    if corpus.raw is None:
        return corpus.text.offsets
    return corpus.text.offsets[corpus.text.documents.searchsorted(np.arange(len(corpus.raw.documents) + 1))]


def _records(corpus: Corpus) -> list[_Record]:
    ids = [each.id for each in corpus.raw.documents] if corpus.raw else corpus.ids
    texts = ("".join(corpus.text.tokens[start:end]) for start, end in pairwise(_edges(corpus).tolist()))
    return [(None if name is None else str(name), text) for name, text in zip(ids, texts, strict=True)]


def _keys(corpora: Sequence[Corpus]) -> list[list[Hashable]] | None:
    """For each record, what it shares with its copies in other outputs. None if only characters can match them."""
    listed = [_records(each) for each in corpora]
    named = [own for own in listed if all(name is not None for name, _ in own)]
    uses = Counter(chain.from_iterable(map(dict.fromkeys, named)))
    ids, texts = ({record[side] for record in uses} for side in (0, 1))
    # Where each tool numbered the texts in its own way, an id has many texts, or a text has many ids.
    are_trusted = len(uses) < _FEW_CLASHES * len(ids) and len(uses) - len(texts) <= uses.total() - len(uses)
    id_of = {text: name for name, text in reversed(uses)}
    unnamed = [text for own in listed for name, text in own if name is None]
    if are_trusted and sum(text in id_of for text in unnamed) >= _WHOLE * len(unnamed):
        # A few ids may still clash. Texts that open alike are one text, of which somebody has mended a word.
        return [
            _numbered([(x, text[:_OPENING]) if (x := name or id_of.get(text)) else text for name, text in own])
            for own in listed
        ]
    is_of_people = all(each.raw and each.raw.documents[0].annotator for each in corpora)
    by_text = [[text for _, text in own] for own in listed]
    return list(map(_numbered, by_text)) if is_of_people or _are_parts_of_one_text(by_text) else None


def _are_parts_of_one_text(outputs: Sequence[Sequence[str]]) -> bool:
    """Not if one is a stray file, nor if they hold the same text, cut into records or spelt in different ways."""
    readers = Counter(chain.from_iterable(map(set, outputs)))
    is_linked = [sum(readers[text] > 1 for text in own) > len(own) / 50 for own in outputs]
    is_crowd = len(set(map(frozenset, outputs))) > 3 and any(is_linked)
    alone, whole = [text for text, count in readers.items() if count == 1 and len(text) > _PIECE], "".join(readers)
    sample = alone[:: len(alone) // _SAMPLE + 1]
    recur = sum(whole.count(text[:_PIECE]) > 1 or whole.count(text[-_PIECE:]) > 1 for text in sample)
    return (all(is_linked) or is_crowd) and recur <= len(sample) / 2


def _numbered(keys: Sequence[Hashable]) -> list[Hashable]:
    """So that a second copy in one output meets the second copy in another."""
    seen: Counter[Hashable] = Counter()
    numbered: list[Hashable] = []
    for key in keys:
        numbered.append((key, seen[key]))
        seen[key] += 1
    return numbered
