"""Checks of a report, on the results of made-up runs."""

import tempfile
from pathlib import Path

import attrs
import numpy as np
import regex

from voteens.base.errors import Notice
from voteens.corpus.corpus import Corpus
from voteens.corpus.scoring import oracle_recall, score
from voteens.corpus.significance import analyse_repeats, paired_bootstrap
from voteens.corpus.spans import Spans
from voteens.interfaces.report import Report
from voteens.interfaces.results import CalibrationBin, FrontPoint, Repeats, Results, Run, SplitSummary, Step, System
from voteens_testing import samples
from voteens_testing.common import describes_itself, parts_of, unchanged
from voteens_testing.explaining import explained

_TAKEN = ("experiment.toml", "model.voteens", "predictions", "results.json")
_MARKUP = "<script>alert(1)</script>"


def _least_run(corpus: Corpus, found: Spans) -> Run:
    """One classifier, no vote and no test set."""
    scored = score(corpus.entities, found)
    results = Results(
        selected="crf-1",
        best_classifier="crf-1",
        selected_by="tuning",
        judged_on="tuning",
        verdict=("crf-1 is the only system.",),
        systems={"crf-1": System("classifier", scored, dev=scored, settings={"plugin": "crf"})},
        oracle_recall=scored.recall,
    )
    return Run(Path(), results, {"dev": corpus}, {"dev": {"crf-1": found}})


def _full_run(corpus: Corpus) -> Run:
    """Members, a baseline and a searched vote, with repeats and a test set."""
    gold, members = corpus.entities, ("crf-1", "crf-2")
    names = (*members, "majority", "vote")
    found = {name: samples.spoiled(gold, 0.2 - 0.05 * seed, seed) for seed, name in enumerate(names)}

    def system(name: str) -> System:
        scored = score(gold, found[name])
        precision, recall, f1 = ((x - 1, x, x + 1) for x in (scored.precision, scored.recall, scored.f1))
        repeats = Repeats(precision, recall, f1, scored.f1, 1.0)
        return System("classifier", scored, scored, scored, scored, {"plugin": "crf"}, repeats=repeats)

    systems = {name: system(name) for name in names}
    systems["majority"] = attrs.evolve(systems["majority"], kind="baseline", settings={})
    systems["vote"] = attrs.evolve(
        systems["vote"],
        kind="ensemble",
        settings={"encoding": "span", "optimizer": "nsga2"},
        weights={member: dict.fromkeys(gold.types, 1.5 - 2 * place) for place, member in enumerate(members)},
        objectives=("recall", "precision"),
        front=(FrontPoint(90, 60, 72, False, (0.0, 1.0)), FrontPoint(80, 80, 80, True, (1.0, 1.0))),
        history=(Step(100, (70.0, 85.0)), Step(200, (80.0, 90.0))),
    )
    rng, vote = np.random.default_rng(0), ("vote", found["vote"])
    results = Results(
        selected="vote",
        best_classifier="crf-2",
        selected_by="cross_validated",
        judged_on="test",
        verdict=("The vote won.",),
        systems=systems,
        comparisons=tuple(paired_bootstrap(gold, corpus.text, vote, (n, found[n]), rng) for n in names[1:3]),
        oracle_recall=oracle_recall(gold, [found[member] for member in members]),
        agreement={a: {b: score(found[a], found[b]).f1 for b in members} for a in members},
        calibration=(CalibrationBin(len(found["vote"]), 0.85, 0.8),),
        anova=analyse_repeats({name: each.repeats.f1 for name, each in systems.items() if each.repeats}),
        data=dict.fromkeys(
            ("train", "dev", "test"), SplitSummary(corpus.text.sentence_count, len(corpus.text), gold.type_counts())
        ),
        notices=(Notice("A label was repaired.", "dev.txt:3"),),
    )
    return Run(Path(), results, {"dev": corpus, "test": corpus}, {"dev": found, "test": found})


def _render(report: Report, run: Run) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        content = report.render(attrs.evolve(run, folder=Path(folder)))
        assert not any(Path(folder).iterdir()), "render must return its file, and write nothing itself"
    assert isinstance(content, bytes), "render must return bytes"
    assert content, "the report is empty"
    return content


def has_a_file_name_of_its_own(report: Report) -> None:
    assert regex.fullmatch(r"\w[\w.-]*", report.file_name), "file_name must be a plain name, with no folder"
    assert report.file_name not in _TAKEN, f"every run has a '{report.file_name}' already"


def renders_a_run_with_everything(report: Report) -> None:
    run = _full_run(samples.held_out_corpus())
    with unchanged(results=run.results, predictions=run.predictions, text=parts_of(run.gold["dev"].text)):
        _render(report, run)


def renders_a_run_with_one_system_that_found_nothing(report: Report) -> None:
    _render(report, _least_run(samples.held_out_corpus(), Spans.from_triples([])))


def keeps_the_users_text_from_becoming_markup(report: Report) -> None:
    corpus = samples.held_out_corpus()
    tokens = tuple(_MARKUP if at % 2 else token for at, token in enumerate(corpus.text.tokens))
    entities = corpus.entities.with_types(("LOC", "ORG", _MARKUP), {"PER": _MARKUP})
    content = _render(
        report, _full_run(attrs.evolve(corpus, text=attrs.evolve(corpus.text, tokens=tokens), entities=entities))
    )
    if report.file_name.endswith((".html", ".htm", ".svg", ".xml")):
        assert _MARKUP.encode() not in content, "tokens and types must be escaped"


REPORT_CHECKS = explained(
    describes_itself,
    has_a_file_name_of_its_own,
    renders_a_run_with_everything,
    renders_a_run_with_one_system_that_found_nothing,
    keeps_the_users_text_from_becoming_markup,
    interfaces=(Report,),
)
