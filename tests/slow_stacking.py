"""The stacker's evidence and logits in plain numpy, as the oracle for its compiled loops."""

import attrs
import numpy as np

from voteens_stacker.evidence import Evidence, TypedCandidates
from voteens_stacker.keys import CASE, LENGTH, SHAPE, STEM, SUFFIX, WORD, mixed, span_keys, word_keys
from voteens_stacker.proposals import NO_KIND, runs
from voteens_stacker.record import IN_ANY_TYPE, SEEN, name_keys

_SURE, _LONG = 1e-4, 6


def candidates_of(proposals, meanings, blocks, ballots, types):
    members = proposals.kinds.shape[1]
    backing = np.zeros((len(blocks), len(types)), dtype=np.float32)
    for kinds in proposals.kinds.T:
        backing += meanings[blocks, kinds]
    extents, type_ids = np.nonzero(backing)
    spans = attrs.evolve(proposals.spans[extents], type_ids=type_ids, types=types)
    kinds, scores, blocks = proposals.kinds[extents], proposals.scores[extents], blocks[extents]

    by_member = np.zeros((len(spans), 5, members), dtype=np.float32)
    bounded = np.clip(scores, _SURE, 1 - _SURE)
    by_member[:, 0] = support = meanings[blocks[:, None], kinds, type_ids[:, None]]
    by_member[:, 1] = support * (logits := np.where(scores > 0, np.log(bounded / (1 - bounded)) / 4, 0))
    by_member[:, 2] = proposed = (kinds != NO_KIND).astype(np.float32)

    rows, rivals = _rivals(proposals.spans, extents)
    rival_kinds = proposals.kinds[rivals]
    rival_support = meanings[blocks[rows, None], rival_kinds, type_ids[rows, None]]
    rival_share = (rival_kinds != NO_KIND).sum(axis=1) / members
    lefts, rights = proposals.spans.extents()
    sides = [
        lefts[rivals] < lefts[extents[rows]],
        lefts[rivals] > lefts[extents[rows]],
        rights[rivals] > rights[extents[rows]],
        rights[rivals] < rights[extents[rows]],
    ]
    of_rivals = np.zeros((len(spans), 2 * members + 6), dtype=np.float32)
    facts = [rival_support, rival_kinds != NO_KIND, *(side * rival_share for side in sides)]
    facts += [rival_support.sum(axis=1) / members, (proposals.scores[rivals]).sum(axis=1) / members]
    firsts = np.flatnonzero(np.diff(rows, prepend=-1))
    of_rivals[rows[firsts]] = np.maximum.reduceat(np.column_stack(facts), firsts)
    by_member[:, 3:] = of_rivals[:, : 2 * members].reshape(-1, 2, members)

    absent = ballots.abstained_on(spans)
    answering = np.maximum(members - absent.sum(axis=1, keepdims=True), 1).astype(np.float32)
    means = by_member.sum(axis=2) / answering
    if absent.any():  # A member that gave no answer is taken to think as the others do.
        by_member = np.where(absent[:, None], means[:, :, None], by_member)
    own, top = backing[extents, type_ids], backing.max(axis=1, initial=0)[extents]
    overall = [means, of_rivals[:, 2 * members :], own / top, (top - own) / members, answering / members]
    overall += [own / backing.sum(axis=1)[extents], logits.sum(axis=1) / proposed.sum(axis=1)]
    overall += [(support * scores).max(axis=1), (support * scores).sum(axis=1) / members]
    return TypedCandidates(spans, kinds, by_member, np.column_stack(overall).astype(np.float32))


def _rivals(spans, extents):
    """Each candidate with each other extent that overlaps its own, ordered by candidate."""
    lefts, rights = spans.extents()
    earlier, later = runs(np.arange(1, len(spans) + 1), np.searchsorted(lefts, rights))
    ones, others = np.concatenate([earlier, later]), np.concatenate([later, earlier])
    order = np.argsort(ones, kind="stable")
    rows, places = runs(np.searchsorted(ones[order], extents), np.searchsorted(ones[order], extents, side="right"))
    return rows, others[order][places]


def evidence_of(candidates, text, record, *, spelt):
    spans = candidates.spans
    lengths = np.minimum(spans.ends - spans.starts, _LONG)
    numbers = [candidates.by_member.reshape(len(spans), -1), candidates.overall, lengths / 3, spans.all_cuts() > 0]
    words = [lengths.astype(np.int64)[:, None]]
    if text is not None and record is not None:
        more_numbers, more_words = _of_words(candidates, text, record)
        numbers += more_numbers
        words += more_words
    types = spans.type_ids[:, None]
    alone = np.column_stack(words) if spelt else np.empty((len(spans), 0), dtype=np.int64)
    alone = mixed(alone, np.arange(alone.shape[1]))
    kinds = np.column_stack([np.full(len(spans), NO_KIND - 1), candidates.kinds])
    votes = np.where(kinds == NO_KIND, 0, mixed(kinds, types))
    return Evidence(np.column_stack(numbers).astype(np.float32), votes, np.hstack([alone, mixed(alone, types)]))


def _of_words(candidates, text, record):
    spans, count = candidates.spans, len(candidates.spans)
    owners, tokens = runs(spans.starts, spans.ends)
    lengths = spans.ends - spans.starts
    firsts = np.cumsum(lengths) - lengths
    lasts = firsts + lengths - 1
    sentences = np.searchsorted(text.offsets, spans.starts, side="right")
    beside = np.concatenate([spans.starts - 1, spans.ends])
    is_there = np.concatenate([spans.starts > text.offsets[sentences - 1], spans.ends < text.offsets[sentences]])
    keys = word_keys(text.words)[text.word_ids[np.concatenate([tokens, beside * is_there])] + 1]
    keys[len(tokens) :] *= is_there[:, None]
    inside, before, after = keys[: len(tokens)], keys[len(tokens) : len(tokens) + count], keys[len(tokens) + count :]
    name = name_keys(inside[:, WORD], spans)
    words = [name, span_keys(inside[:, SHAPE], spans), inside[firsts, WORD], inside[lasts, WORD], inside[lasts, SUFFIX]]
    words += [before[:, [WORD, SHAPE]], after[:, [WORD, SHAPE]]]

    each = np.arange(count)
    rows = np.concatenate([owners, each, each, each])
    counts = _history(
        record,
        np.concatenate([keys[:, STEM], name_keys(inside[:, STEM], spans)]),
        spans.type_ids[rows],
        spans.starts[rows],
    )
    seen = counts.sum(axis=1, keepdims=True)
    history = np.hstack([counts / (seen + 1), np.log1p(seen) / 4])
    of_words, around = history[: len(tokens)], history[len(tokens) :].reshape(3, count, 4)
    numbers = [around[2], around[0][:, ::2], around[1][:, ::2], of_words[firsts, ::2], of_words[lasts, ::2]]
    numbers += [np.add.reduceat(of_words, firsts) / lengths[:, None], np.minimum.reduceat(of_words[:, ::3], firsts)]
    numbers += [np.maximum.reduceat(of_words[:, :3], firsts), ~is_there.reshape(2, count).T]
    numbers += [np.minimum.reduceat(inside[:, CASE], firsts) / 2, before[:, CASE] / 2, after[:, CASE] / 2]
    numbers += [np.log1p(np.add.reduceat(inside[:, LENGTH], firsts)) / 2]
    return numbers, words


def _history(record, things, types, places):
    facts = mixed(things[:, None], np.column_stack([types, np.full((len(types), 2), (IN_ANY_TYPE, SEEN))]))
    counts = _looked_up(record.keys, record.counts, facts)
    if record.by_block:
        counts -= _looked_up(record.by_block.keys, record.by_block.counts, mixed(facts, record.blocks[places, None]))
    return np.diff(counts, prepend=0)


def _looked_up(table, values, keys):
    value_of = dict(zip(table.tolist(), values.tolist(), strict=True))
    return np.array([value_of.get(key, 0) for key in keys.ravel().tolist()], dtype=float).reshape(keys.shape)


def logistic_logits(state, evidence):
    of_keys = _looked_up(state["keys"], state["of_keys"], np.hstack([evidence.votes, evidence.words]))
    return evidence.numbers @ state["of_numbers"] + of_keys.sum(axis=1) + state["bias"]


def tree_logits(state, numbers):
    answers = numbers[:, state["facts"]] > state["thresholds"]
    leaves = (answers * 2 ** np.arange(answers.shape[1])[:, None]).sum(axis=1)
    return state["values"][np.arange(len(state["values"])), leaves].sum(axis=1) + state["bias"]
