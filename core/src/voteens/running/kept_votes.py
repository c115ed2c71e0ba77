"""Tuned votes in the cache, so that adding one vote, or running again, does not repeat another's search."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache as once

import attrs

from voteens.base.archive import restore
from voteens.base.arrays import State
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import VoteRule
from voteens.running.listener import Listener
from voteens.running.tuning import TunedVote, tune_votes
from voteens.running.tuning_data import TuningData
from voteens.voting.vote import Vote, VoteSpec
from voteens.work.cache import Cache
from voteens.work.executor import Workers
from voteens.work.fingerprint import code_digest, digest, plugins_digest


@attrs.frozen
class _Kept:
    """A `TunedVote` without its plugins."""

    rules: list[VoteRule]
    out_of_part: Spans | None
    candidates: Spans | None


def kept_or_tuned(
    specs: Sequence[VoteSpec],
    data: TuningData,
    repeats: int,
    workers: Workers | None,
    cache: Cache,
    listener: Listener,
) -> Mapping[str, TunedVote]:
    keys = _keys(specs, digest(data, repeats))
    votes = {spec.name: _restored(spec, entry) for spec, key in keys.items() if (entry := cache.get(key))}
    fresh = tune_votes([spec for spec in specs if spec.name not in votes], data, repeats, workers, listener)
    for tuned in fresh.values():
        with suppress(Exception):  # A state that cannot be saved matters only if its vote is selected.
            kept = _Kept([vote.rule for vote in tuned.repeats], tuned.out_of_part, tuned.candidates)
            cache.put(keys[tuned.spec], attrs.asdict(kept))
    return {spec.name: votes.get(spec.name) or fresh[spec.name] for spec in specs}


def _keys(specs: Sequence[VoteSpec], common: str) -> dict[VoteSpec, str]:
    """A vote whose parameters cannot be hashed gets none."""
    code, keys = once(code_digest), {}
    for spec in specs:
        with suppress(TypeError):
            keys[spec] = digest(common, spec.settings, plugins_digest([spec.voter, *spec.tools], code))
    return keys


def _restored(spec: VoteSpec, entry: State) -> TunedVote:
    kept = restore(entry, _Kept)
    return TunedVote(spec, [Vote(spec.voter, rule) for rule in kept.rules], kept.out_of_part, kept.candidates)
