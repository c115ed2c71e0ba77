"""Tuned votes in the cache, so that adding one vote, or running again, does not repeat another's search."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache as once

import attrs

from voteens.base.arrays import State
from voteens.corpus.spans import Spans
from voteens.interfaces.ballots import VoteRule
from voteens.interfaces.results import FrontPoint, Step
from voteens.running.listener import Listener
from voteens.running.tuning import TunedVote, tune_votes
from voteens.running.tuning_data import TuningData
from voteens.voting.vote import Vote, VoteSpec
from voteens.work.cache import Cache
from voteens.work.executor import Executor
from voteens.work.fingerprint import code_digest, digest


def kept_or_tuned(
    specs: Sequence[VoteSpec],
    data: TuningData,
    repeats: int,
    executor: Executor | None,
    cache: Cache,
    listener: Listener,
) -> Mapping[str, TunedVote]:
    keys = _keys(specs, digest(data, repeats))
    votes = {spec.name: _restored(spec, entry) for spec, key in keys.items() if (entry := cache.get(key))}
    fresh = tune_votes([spec for spec in specs if spec.name not in votes], data, repeats, executor, listener)
    for tuned in fresh.values():
        with suppress(Exception):  # A state that cannot be saved matters only if its vote is selected.
            cache.put(keys[tuned.spec], _entry(tuned))
    return {spec.name: votes.get(spec.name) or fresh[spec.name] for spec in specs}


def _keys(specs: Sequence[VoteSpec], common: str) -> dict[VoteSpec, str]:
    """A vote whose parameters cannot be hashed gets none."""
    code, keys = once(code_digest), {}
    for spec in specs:
        parts = spec.voter, *spec.tools
        outside = [each.value.fingerprint() for each in parts if hasattr(each.value, "fingerprint")]
        with suppress(TypeError):
            plugins = [(code(each.plugin.module), each.value) for each in parts]
            keys[spec] = digest(common, spec.settings, plugins, outside)
    return keys


def _entry(tuned: TunedVote) -> State:
    held = [each if each is None else attrs.asdict(each) for each in (tuned.out_of_part, tuned.candidates)]
    return {"rules": [_rule_state(vote.rule) for vote in tuned.repeats], "held": held}


def _restored(spec: VoteSpec, entry: State) -> TunedVote:
    votes = [Vote(spec.voter, _rule(each)) for each in entry["rules"]]
    return TunedVote(spec, votes, *(each and _spans(each) for each in entry["held"]))


def _spans(fields: State) -> Spans:
    return attrs.evolve(Spans(**fields), types=tuple(fields["types"]))


def _rule_state(rule: VoteRule) -> State:
    return attrs.asdict(rule, recurse=False) | {
        "mapping": [[member, {name: dict(each) for name, each in own.items()}] for member, own in rule.mapping.items()],
        "front": list(map(attrs.astuple, rule.front)),
        "history": list(map(attrs.astuple, rule.history)),
    }


def _rule(state: State) -> VoteRule:
    return VoteRule(
        tuple(state["members"]),
        tuple(state["classes"]),
        state["weights"],
        state["state"],
        warnings=tuple(state["warnings"]),
        mapping=dict(state["mapping"]),
        front=tuple(FrontPoint(p, r, f1, chosen, tuple(genes)) for p, r, f1, chosen, genes in state["front"]),
        history=tuple(Step(count, tuple(best)) for count, best in state["history"]),
    )
