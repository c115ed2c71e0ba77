"""How to cut a corpus that has offsets, from where its entities start and end."""

from collections import Counter, defaultdict

import numpy as np
import regex

from voteens import Corpus, RawText
from voteens_cutting.refining import BEGINNING, ENDING, LineEnds, Refinement, joints_of

_STOP = regex.compile(r"\p{Sentence_Terminal}.", regex.DOTALL)
_BLANK_LINE = regex.compile(r"(?>\r\n|[\n\r])[^\S\n\r]*[\n\r]")
# One entity may be a slip of the annotator's, and a few in a large corpus are not worth longer sentences.
_FEWEST, _LEAST_SHARE = 2, 0.003
_MOST_CUTS_FOR_AN_EDGE = 50
_SHARE_WORTH_ANY_CUTS = 0.05


def refinement_for(train: Corpus) -> Refinement:
    whole_lines, line_ends = _sentence_ends(train)
    return Refinement(_joints(train), whole_lines, line_ends, line_ends != "unwrapped" or train.has_lines)


def _joints(train: Corpus) -> list[str]:
    """The joints at which a cut frees enough edges of entities for the tokens that it adds."""
    entities, tokens = train.entities, train.text.tokens
    edges: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
    # An affix is what stands beside an entity. The other piece is the name itself, which no model should keep.
    sides = zip((entities.starts, entities.ends - 1), entities.all_cuts().T, (ENDING, BEGINNING), strict=True)
    for holders, places, inner in sides:
        for token, place in zip(holders[places > 0].tolist(), places[places > 0].tolist(), strict=True):
            for name in (name for at, name in joints_of(tokens[token]) if at == place and not name.startswith(inner)):
                edges[name].add((token, place))
    cuts: Counter[str] = Counter()
    for word, count in Counter(tokens if edges else ()).items():
        for name in (name for _, name in joints_of(word) if name in edges):
            cuts[name] += count
    chosen: list[str] = []
    freed: set[tuple[int, int]] = set()
    for name in sorted(edges, key=lambda name: (_rank(name), -len(edges[name]), cuts[name], name)):
        gain = len(edges[name] - freed)
        is_needed = gain > _SHARE_WORTH_ANY_CUTS * len(entities) and not name.startswith((BEGINNING, ENDING))
        if gain >= _FEWEST and (is_needed or gain * _MOST_CUTS_FOR_AN_EDGE >= cuts[name]):
            chosen.append(name)
            freed |= edges[name]
    return chosen


def _rank(joint: str) -> int:
    """A change of kind is the most general. Cutting between like letters leaves no word whole, so it comes last."""
    before, _, after = joint.partition(" ")
    return 1 if joint.startswith((BEGINNING, ENDING)) else 2 if before == after else 0


def _sentence_ends(train: Corpus) -> tuple[bool, LineEnds]:
    """The shortest sentences that hold all but a few of the entities."""
    assert train.raw, "it has offsets"
    typed, characters = "".join(each.text for each in train.raw.documents), train.raw.to_characters(train.entities)
    names = [typed[start:end] for _, start, end in characters]
    runs_over = characters.ends > train.raw.ends[train.entities.ends - 1]
    broken = [names[at] for at in np.flatnonzero(runs_over).tolist()]

    def are_many(found: list[str]) -> bool:
        return len(found) >= max(_FEWEST, _LEAST_SHARE * len(names))

    whole_lines = are_many([name for name in broken if _STOP.search(name) or not RawText.LINE_BREAK.search(name)])
    if are_many(list(filter(_BLANK_LINE.search, broken))):
        return whole_lines, "none"
    if are_many(list(filter(RawText.LINE_BREAK.search, broken))):
        return whole_lines, "blank"
    has_breaks = any(RawText.LINE_BREAK.search(each.text.strip()) for each in train.raw.documents)
    is_by_line = whole_lines and has_breaks and not are_many(list(filter(RawText.LINE_BREAK.search, names)))
    return whole_lines, "all" if is_by_line else "unwrapped"
