"""The first findings of `voteens review`, in their sentences. The page does without them if that is not installed."""

from contextlib import suppress

import attrs

from voteens import Entity, Run, VoteensError
from voteens_html.examples import Example, example_of
from voteens_html.mistakes import Mention, Mistake

MAX_DOUBTS = 12


@attrs.frozen
class Doubt:
    kind: str
    example: Example
    """Its `predicted` side is the suggestion."""


def doubtful_labels(run: Run) -> list[Doubt]:
    findings = []
    if run.candidates:
        with suppress(ModuleNotFoundError, VoteensError):
            from voteens_loop import review

            findings = review(run, top=MAX_DOUBTS, on_notice=lambda _: None)
    doubts = []
    for finding in findings:
        corpus, fault = run.splits[finding.split], finding.faults[0]
        shift = int(corpus.text.offsets[finding.sentence])
        change = Mistake(_mentions(fault.labelled, shift), _mentions(fault.suggested, shift))
        doubts.append(Doubt(fault.kind, example_of(change, corpus, both_sides=True)))
    return doubts


def _mentions(entities: tuple[Entity, ...], shift: int) -> tuple[Mention, ...]:
    return tuple(Mention(each.type, shift + each.token_start, shift + each.token_end) for each in entities)
