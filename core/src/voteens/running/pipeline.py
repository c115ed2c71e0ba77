"""The stages that every run shares. Each takes values and returns values.

1. data: a `Dataset`, from `experiment/dataset.py` or `combining.py`
2. members' outputs: `Members`, from `training.py`, `recognizing.py` or `combining.py`
3. votes and 4. selection: `select`, which is given no test label
5. scores and 6. folder: `publish`
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import attrs
import tomli_w

from voteens.base.errors import Notice, VoteensError
from voteens.experiment.dataset import CROSS_VALIDATED, Dataset, untrained_types
from voteens.interfaces.results import Cost, Run
from voteens.models.contents import MODEL_FILE, ModelContents, SavedFit
from voteens.models.recognizers import SavedRecognizer
from voteens.models.system import SelectedSystem
from voteens.plugins.registry import Registry
from voteens.running.candidates import held_out_candidates
from voteens.running.evaluation import answer, evaluate, on_tuning_data
from voteens.running.folder import EXPERIMENT_FILE, write_run
from voteens.running.kept_votes import kept_or_tuned
from voteens.running.listener import Listener
from voteens.running.members import Members
from voteens.running.plan import Plan
from voteens.running.promising import with_curves
from voteens.running.reporting import render_reports
from voteens.running.selection import Selection
from voteens.running.tuning import TunedVote, tune_votes
from voteens.running.tuning_data import TuningData
from voteens.running.unchecked import WholeText, describe_unchecked
from voteens.voting.baselines import baselines
from voteens.voting.vote import VoteSpec
from voteens.work.cache import Cache
from voteens.work.executor import Workers

_LAST_STAGE = "Scoring and writing"


def select(
    dataset: Dataset,
    members: Members,
    plan: Plan,
    registry: Registry,
    workers: Workers | None,
    listener: Listener,
    cache: Cache | None = None,
    whole: WholeText | None = None,
) -> tuple[Selection, SelectedSystem]:
    """The selection, and its system as a model holds it."""
    cross_validate = "test" not in dataset.splits if plan.tuning.cross_validate is None else plan.tuning.cross_validate
    data = TuningData.of(dataset, members, plan.seed, cross_validate=cross_validate)
    taken = [*members.names, *(spec.name for spec in plan.ensembles)]
    plain = baselines(plan.task, registry, taken, has_gold=plan.has_gold) if len(members.listed) > 1 else []
    specs = [*plan.ensembles, *plain] if len(data.gold) or not plan.has_gold else []
    if (known := None if plan.has_gold else whole and whole.gold) and known.abstained is not None:
        data = attrs.evolve(data, ballots=attrs.evolve(data.ballots, labelled=~known.abstained))

    def tune(specs: Sequence[VoteSpec], data: TuningData, repeats: int) -> Mapping[str, TunedVote]:
        if cache:
            return kept_or_tuned(specs, data, repeats, workers, cache, listener)
        return tune_votes(specs, data, repeats, workers, listener)

    votes = tune(specs, attrs.evolve(data, gold=known.entities) if known else data, plan.tuning.repeats)
    listener.notify(Notice(f"{name}: {each}") for name, tuned in votes.items() for each in tuned.vote.rule.warnings)
    selection = Selection(members, data, votes, plan.tuning.select)
    if len(data.gold) and not selection.scores[selection.selected].correct:
        _report_zero(selection, listener)
    for name in (spec.name for spec in plan.ensembles if spec.settings.get("pick")):
        if name != selection.selected and not selection.asked_for:
            advice = f'To save {name}, set tuning.select = "{name}".'
            listener.notify([Notice(f"{selection.selected} is selected by F1. {advice}")])
    return selection, with_curves(selection, dataset, partial(tune, repeats=0))


def _report_zero(selection: Selection, listener: Listener) -> None:
    message = f"{selection.selected} scores 0 on the tuning data"
    if all(member.is_trained for member in selection.members.listed):
        listener.notify([Notice(f"{message}, so expect nothing of the model. Label more sentences.")])
        return
    found = sorted({name for entities in selection.data.ballots.own for name in entities.type_counts()})
    wanted, given = ", ".join(list(selection.data.gold.type_counts())[:12]), ", ".join(found[:12])
    raise VoteensError(
        f"{message}, so there is no model. The gold types are {wanted}, and the taggers' are "
        f"{given or 'none: they found nothing'}. Check that their offsets or labels fit the text, that the right "
        "column is read (--columns), and any --map."
    )


def model_of(
    selection: Selection, system: SelectedSystem, dataset: Dataset, plan: Plan, listener: Listener
) -> ModelContents | None:
    """None if the selected system needs a member that cannot be saved."""
    if unsaved := next((member for member in selection.needed if member.why_unsaved), None):
        reason = f"{unsaved.origin.name} cannot be saved: {unsaved.why_unsaved.rstrip('.')}"
        listener.notify([Notice(f"there is no {MODEL_FILE}, because {reason}. Leave it out to get a model.")])
        return None
    saved = {member.origin.name: member.saved for member in selection.needed}.values()
    return ModelContents(
        system,
        fits=tuple(each for each in saved if isinstance(each, SavedFit)),
        recognizers=tuple(each for each in saved if isinstance(each, SavedRecognizer)),
        inputs=tuple(member.name for member in selection.members.listed if member.is_outside),
        language=plan.language,
        rules=plan.rules,
        type_map=dataset.type_map,
        drops_serial_numbers=dataset.drops_serial_numbers,
        splitter=dataset.splitter,
        masks=dataset.masks,
        script=dataset.splits["train"].text.script if "train" in dataset.splits else None,
        seen=dataset.seen if "train" in dataset.splits else None,
    )


def publish(
    selection: Selection,
    system: SelectedSystem,
    costs: Mapping[str, Cost],
    dataset: Dataset,
    plan: Plan,
    folder: Path,
    registry: Registry,
    listener: Listener,
    whole: WholeText | None = None,
) -> Run:
    """`whole` is for `combine`, where some of the text has no gold labels."""
    listener.progress(_LAST_STAGE, 0, 1)
    answers, selected = {}, selection.selected
    files = {EXPERIMENT_FILE: tomli_w.dumps(plan.experiment).encode(errors="replace")} if plan.experiment else {}
    if whole:
        for name in [selected] if plan.has_gold else selection.votes:
            answers[name], extension, content = whole.result(selection, name, plan, registry)
            files[f"{'combined' if name == selected else name}.{extension}"] = content
    if plan.has_gold:
        run = _scored_run(selection, costs, dataset, plan, folder)
        if system.curves:
            run = attrs.evolve(run, results=attrs.evolve(run.results, curves=system.curves.for_report()))
        listener.notify(untrained_types("test", dataset.splits, dataset.match))
        listener.notify([Notice(f"only the gold part is scored. The whole is combined.{extension}.")] if whole else [])
    else:
        results, more = describe_unchecked(selection, answers, plan)
        run, files = Run(folder, results, {}, {}), {**more, **files}
        listener.notify(results.notices)
    if contents := model_of(selection, system, dataset, plan, listener):
        files[MODEL_FILE] = contents.pack()
    run, reports = render_reports(run, plan.plugins, registry, listener)
    write_run(run, reports | files, registry)
    listener.progress(_LAST_STAGE, 1, 1)
    return run


def _scored_run(selection: Selection, costs: Mapping[str, Cost], dataset: Dataset, plan: Plan, folder: Path) -> Run:
    answers = answer(selection, dataset, plan)
    results = attrs.evolve(evaluate(selection, answers, dataset, plan), costs=dict(costs))
    if CROSS_VALIDATED in dataset.splits:
        answers[CROSS_VALIDATED] = on_tuning_data(selection, selection.deciding)
    predictions = {split: each.finished for split, each in answers.items()}
    abstains = {split: each.abstains for split, each in answers.items() if each.abstains}
    gold = {split: dataset.splits[split] for split in predictions}
    candidates = held_out_candidates(selection, dataset.masked)
    return Run(folder, results, gold, predictions, splits=dataset.splits, candidates=candidates, abstains=abstains)
