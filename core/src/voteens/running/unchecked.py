"""The results of a vote that was learned with no gold labels. They hold no score."""

from collections.abc import Iterator
from itertools import permutations

import attrs
import numpy as np

from voteens.base.errors import Notice
from voteens.checks import summarise_splits
from voteens.corpus.corpus import Corpus
from voteens.corpus.silence import Silence, answered
from voteens.corpus.spans import Spans
from voteens.interfaces.results import Results, System
from voteens.running.evaluation import agreement, weights_of
from voteens.running.plan import Plan
from voteens.running.selection import Selection

_LEAST_COINCIDENCES = 3
_LEAST_SHARE = 0.25
"""Of a type's entities. Numbers, say, now and then coincide with another tagger's names by chance."""


def describe_unchecked(selection: Selection, combined: Corpus, plan: Plan) -> Results:
    names, name = selection.members.names, selection.selected
    tuned = selection.votes[name]
    trust = weights_of(tuned.vote.rule, names)
    counts = combined.entities.type_counts()
    most_trusted = max(trust, key=lambda member: sum(trust[member].get(kind, 0) * n for kind, n in counts.items()))
    systems = {member.name: System("classifier", settings=dict(member.settings)) for member in selection.members.listed}
    abstained = 0 if combined.abstains is None else int(combined.abstains.sum())
    systems[name] = System("ensemble", settings=tuned.spec.settings, weights=trust, abstained=abstained)
    found = f"{len(combined.entities):,} {'labels' if plan.task == 'tokens' else 'entities'}"
    return Results(
        selected=name,
        best_classifier=most_trusted,
        selected_by="nothing",
        judged_on="nothing",
        verdict=(
            f"Nothing was checked against labels: {name} combined {len(names)} outputs into {found}.",
            *([f"No output answered {abstained:,} of the sentences, so they have no answer."] if abstained else []),
            "Trust is estimated from how far the outputs agree, so mistakes that most of them share go unseen.",
            "To learn whether the vote beats the best output, label a few hundred sentences and give them as --gold.",
        ),
        systems=systems,
        agreement=agreement(names, selection.data.ballots),
        mapping=selection.mapping,
        task=plan.task,
        match=selection.match,
        data=summarise_splits({"combined": combined}),
    )


def naming_notices(selection: Selection) -> Iterator[Notice]:
    """Types that look like another output's under a different name. With no labels, only the user can say."""
    outputs = dict(zip(selection.members.names, selection.data.ballots.members, strict=True))
    users = {
        kind: sum(kind in each.type_counts() for each in outputs.values()) for kind in selection.members.label_set.types
    }
    advice: dict[tuple[str, str], tuple[int, str]] = {}
    for (name, entities), (_, other) in permutations(outputs.items(), 2):
        for kind, (count, twin) in _twins(entities, other).items():
            is_rarer = (users[kind], twin) < (users[twin], kind)
            if is_rarer and kind not in other.type_counts():
                advice[name, kind] = max(advice.get((name, kind), (0, "")), (count, twin))
    for name in dict.fromkeys(name for name, _ in advice):
        options = " ".join(
            f"--map {name}:{kind}={twin}" for (owner, kind), (_, twin) in advice.items() if owner == name
        )
        yield Notice(
            f"{name} seems to have other names for the others' types, so they vote apart. If so, add {options}"
        )
    for name, entities in outputs.items():
        if alone := [kind for kind in entities.type_counts() if users[kind] == 1 and (name, kind) not in advice]:
            yield Notice(
                f"only {name} has {', '.join(alone[:20])}. To rename or drop a type: --map {name}:{alone[0]}=O"
            )


def _twins(entities: Spans, other: Spans) -> dict[str, tuple[int, str]]:
    """For each type, the other's type that most of its entities with the same extent have, and how many do."""
    mine, theirs = (np.column_stack(each.extents()).view("V16").ravel() for each in (entities, other))
    _, here, there = np.intersect1d(mine, theirs, return_indices=True)
    table = np.zeros((len(entities.types), len(other.types)), dtype=np.int64)
    np.add.at(table, (entities.type_ids[here], other.type_ids[there]), 1)
    rows = zip(entities.types, table, np.bincount(entities.type_ids, minlength=len(entities.types)), strict=True)
    return {
        kind: (int(row.max()), other.types[row.argmax()])
        for kind, row, count in rows
        if row.max() >= max(_LEAST_COINCIDENCES, row.sum() / 2, _LEAST_SHARE * count)
    }


def with_result(corpus: Corpus, selection: Selection) -> tuple[Corpus, Silence]:
    owners = corpus.raw.owners if corpus.raw else None
    silence = selection.silence(selection.heard_by(selection.selected), selection.data.ballots, owners)
    entities = answered(selection.in_sample[selection.selected], silence.tokens)
    abstains = None if silence.tokens is None else silence.tokens[corpus.text.offsets[:-1]]
    return attrs.evolve(
        corpus, entities=attrs.evolve(entities, scores=entities.scores.round(4)), abstains=abstains
    ), silence
