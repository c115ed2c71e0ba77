"""Teacher, student and plain recipe side by side."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import attrs

import voteens
from voteens import Model, Run, Standings

TEACHER, STUDENT, PLAIN = "teacher", "student", "plain recipe"
_TIMED_SECONDS = 0.5
_FIRST_TIMED = 4


@attrs.frozen
class Figures:
    f1: float
    tokens_a_second: float
    size: int
    """Of `model.voteens`, in bytes. A pretrained model that it names is not in there."""


@attrs.frozen
class Distilled:
    run: Run
    """The student's."""
    models: dict[str, Figures]
    """The figures of the `teacher`, the `student` and the `plain recipe`."""
    verdict: tuple[str, ...]


def tokens_a_second(model: Model, sentences: Sequence[Sequence[str]]) -> float:
    """On the last of ever larger batches, so that neither loading a model nor the cost of a call counts."""
    model.tag(sentences[:1])
    rest, size, best = iter(sentences[1:] or sentences), _FIRST_TIMED, (0, 1.0)
    while batch := list(islice(rest, size)):
        started = time.perf_counter()
        model.tag(batch)
        best = max(best, (sum(map(len, batch)), time.perf_counter() - started))
        if best[1] > _TIMED_SECONDS:
            break
        size *= 4
    return best[0] / best[1]


def standings_on(split: str, runs: Mapping[str, Run]) -> Standings:
    """Compare the runs that have this split, against the gold labels as the first of them has them."""
    scored = {name: run for name, run in runs.items() if split in run.gold}
    outputs = {
        name: attrs.evolve(run.gold[split], entities=run.predictions[split][run.results.selected])
        for name, run in scored.items()
    }
    first = next(iter(scored.values()))
    return voteens.compare(first.gold[split], outputs, match=first.results.match, on_notice=lambda _: None)


def verdict(models: Mapping[str, Figures], standings: Standings, split: str, measure: str) -> Iterator[str]:
    teacher, student, plain = (models[name] for name in (TEACHER, STUDENT, PLAIN))
    is_alike = TEACHER in standings.scores
    yield (
        f"The student scores {student.f1:.2f} {measure} on the {split} set, its teacher {teacher.f1:.2f}"
        f"{'' if is_alike else ' on its own folds'}, and the plain recipe {plain.f1:.2f}."
    )
    [pair] = (each for each in standings.comparisons if {each.system, each.against} == {STUDENT, PLAIN})
    low, high = (pair.low, pair.high) if pair.system == STUDENT else (-pair.high, -pair.low)
    gain, added = student.f1 - plain.f1, teacher.f1 - plain.f1
    interval = f"{gain:+.2f} points, 95% interval {low:+z.2f} to {high:+z.2f}"
    if gain <= 0:
        remedy = "more text like the corpus's" if added > 1 else "a stronger teacher, with an encoder or recognizers"
        yield f"The student is no better than the plain recipe ({interval}). It needs {remedy}."
    elif low <= 0:
        yield f"The student may be no better than the plain recipe ({interval}): the gain could be chance."
    else:
        yield f"The student is better than the plain recipe ({interval}): the gain is unlikely to be chance."
    if is_alike and 0 < gain <= added:
        yield f"It keeps {gain / added:.0%} of what the teacher adds."
    yield (
        f"It tags {student.tokens_a_second:,.0f} tokens a second, and its teacher {teacher.tokens_a_second:,.0f}. Its "
        f"file has {student.size / 1e6:.1f} MB and needs nothing pretrained; the teacher's has "
        f"{teacher.size / 1e6:.1f} MB, besides any pretrained model."
    )
    if split != "test":
        yield "There is no test set, and each was chosen on the data that it is scored on, which flatters it."
