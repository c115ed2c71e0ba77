"""The gold labels that a command such as `review` doubts, in their sentences."""

import attrs

from voteens import Entity, Run
from voteens_html.examples import Example, example_of
from voteens_html.mistakes import Mention, Mistake


@attrs.frozen
class DoubtInContext:
    kind: str
    example: Example
    """The sentence to show. Its `predicted` side is the suggestion."""


def doubtful_labels(run: Run) -> list[DoubtInContext]:
    shown = []
    for doubt in run.doubts:
        corpus = run.splits[doubt.split]
        shift = int(corpus.text.offsets[doubt.sentence])
        change = Mistake(_mentions(doubt.labelled, shift), _mentions(doubt.suggested, shift))
        shown.append(DoubtInContext(doubt.kind, example_of(change, corpus, both_sides=True)))
    return shown


def _mentions(entities: tuple[Entity, ...], shift: int) -> tuple[Mention, ...]:
    return tuple(Mention(each.type, shift + each.token_start, shift + each.token_end) for each in entities)
