"""The selected system's curves, from candidates whose chances owe nothing to their own sentence's labels."""

from collections.abc import Callable, Mapping, Sequence

import attrs
import numpy as np

from voteens.base.arrays import offsets_of
from voteens.corpus.coverage import Coverage, LetterPlaces
from voteens.corpus.scoring import counted
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.experiment.dataset import Dataset
from voteens.features.recognized import with_answers
from voteens.models.confidence import Calibration
from voteens.models.contents import SavedFit
from voteens.models.fit import MAIN_OUTPUT, Fit
from voteens.models.system import MemberOrigin, Reserve, SelectedSystem
from voteens.running.selection import Selection
from voteens.running.tuning import TunedVote
from voteens.running.tuning_data import TuningData
from voteens.toolkit.linear import variant_names
from voteens.voting.candidates import rejected_by, settled
from voteens.voting.curves import Curves
from voteens.voting.member_types import MemberTypes
from voteens.voting.vote import VoteSpec

_LEANS = (0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 6, 8)
"""Learners score on scales of their own, so the leans run from slight for an SVM to strong for a CRF."""
_MOST_CANDIDATES_AN_ENTITY = 4
_LEAST_ENTITIES = 50


def with_curves(
    selection: Selection,
    dataset: Dataset,
    tune: Callable[[Sequence[VoteSpec], TuningData], Mapping[str, TunedVote]],
) -> SelectedSystem:
    """The selected system, able to tag at an operating point. `tune` cross-validates a vote that has not been."""
    system, data, name = selection.system, selection.data, selection.selected
    if not (len(data.gold) and system.calibration and system.label_set.has_outside):
        return system
    weighed, tuned, names = selection.deciding[name], selection.votes.get(name), list(data.first_sentences)
    if tuned:
        tuned = tuned if selection.is_cross_validated else tune([tuned.spec], data.in_parts())[name]
        if tuned.out_of_part is None:
            return system
        weighed = tuned.out_of_part if tuned.candidates is None else tuned.candidates
    at_hand = _at_hand(selection)
    leans: tuple[float, ...] = ()
    members = {selection.members.listed[at].origin: data.member_types[at] for at in at_hand}
    outputs = list(data.ballots.of_members(at_hand).members)
    if not tuned and "dev" in names and (leaning := _leaning(selection, dataset)):
        # The folds' fits are gone, so only the dev set can be decoded again.
        names, leans, outputs = ["dev"], tuple(leaning)[1:], list(leaning.values())
        members = {MemberOrigin(name, each): MemberTypes() for each in (MAIN_OUTPUT, *variant_names(len(leaning)))}
        weighed = settled(leaning[0], system.nesting)
    corpora = [dataset.splits[split] for split in names]
    shifts = offsets_of([len(each.text) for each in corpora])[:-1].tolist()
    gold = Spans.join([counted(each.entities, system.match) for each in corpora], shifts)
    candidates, types = system.calibration.apply(weighed), system.label_set.types
    if len(others := rejected_by(weighed, [each.with_types(types) for each in outputs])):
        calibration = Calibration.fit(others, gold, types)
        system = attrs.evolve(system, reserve=Reserve(members, leans, calibration))
        candidates = Spans.join([candidates, calibration.apply(others)])
    certain = Spans.join([selection.members.kept(split, gold.type_counts()) for split in names], shifts)
    candidates = Spans.join([certain, attrs.evolve(candidates, scores=candidates.scores.round(4))])
    if not len(candidates):
        return system
    letters = LetterPlaces.of(corpora)
    if len(corpora) > 1 and _is_dev_harder(gold, candidates, letters, shifts[-1]):
        candidates, gold = (each[each.starts >= shifts[-1]].moved(-shifts[-1]) for each in (candidates, gold))
        corpora, letters = corpora[-1:], LetterPlaces.of(corpora[-1:])
    text = Text.join([each.text for each in corpora])
    has_folds = corpora[0] is dataset.splits.get("train") and any(member.is_trained for member in selection.needed)
    curves = Curves.of(candidates, gold, text, letters, system.nesting, has_folds * len(corpora[0].text) / len(text))
    return attrs.evolve(system, curves=curves)


def _is_dev_harder(gold: Spans, candidates: Spans, letters: LetterPlaces, first_token: int) -> bool:
    """Whether its entities are less well covered or less often right than the training set's, beyond luck."""
    levels, found = (
        Coverage.of(gold, candidates, letters).gold_levels,
        gold.found_in(candidates[candidates.scores > 0.5]),
    )
    train, dev = np.split(np.column_stack([levels.clip(0), found]), [gold.starts.searchsorted(first_token)])
    if min(len(train), len(dev)) < _LEAST_ENTITIES:
        return False
    error = np.sqrt(train.var(axis=0) / len(train) + dev.var(axis=0) / len(dev))
    return bool(np.any(train.mean(axis=0) - dev.mean(axis=0) > 2 * error))


def _at_hand(selection: Selection) -> list[int]:
    """The members whose answers the model will have: its fits' variants, and all outside outputs if it needs any."""
    names = {member.origin.name for member in selection.needed}
    has_outside = any(member.is_outside for member in selection.needed)
    listed = enumerate(selection.members.listed)
    return [at for at, member in listed if member.origin.name in names or (member.is_outside and has_outside)]


def _leaning(selection: Selection, dataset: Dataset) -> dict[float, Spans]:
    """A lone linear member's entities by lean, from 0, while they are not too many. Empty if it has variants."""
    member, *variants = (
        each for each in selection.members.listed if each.origin.name == selection.system.origins[0].name
    )
    if variants or not (
        isinstance(member.saved, SavedFit) and (fit := Fit.load(member.saved.spec, member.saved.state)).is_linear
    ):
        return {}
    read = {each.name: each.answers["dev"] for each in selection.members.listed if each.name in member.reads}
    outputs = fit.leaning(_LEANS).outputs(with_answers(dataset.masked["dev"], read)).values()
    most = _MOST_CANDIDATES_AN_ENTITY * len(dataset.splits["dev"].entities)
    return {lean: each for lean, each in zip((0, *_LEANS), outputs, strict=True) if len(each) <= most or not lean}
