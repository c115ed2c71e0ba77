"""Each split's candidates, with chances that owe nothing to their own sentence's labels. No test label comes in."""

from collections.abc import Mapping

from voteens.base.arrays import offsets_of
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.models.confidence import Calibration
from voteens.running.selection import Selection
from voteens.voting.candidates import shares


def held_out_candidates(selection: Selection, texts: Mapping[str, Text]) -> dict[str, Spans]:
    """By the best vote that scores what it rejects, or else by the share of members in favour."""
    data = selection.data
    if not len(data.gold):
        return {}
    able = [name for name, tuned in selection.votes.items() if tuned.vote.has_candidates]
    tuned = selection.votes[max(able, key=lambda name: selection.scores[name].f1)] if able else None
    if tuned is None:
        tuning = shares(tuple(each.with_types(data.ballots.label_set.types) for each in data.members_out_of_part()))
    else:
        tuning = tuned.vote.candidates(data.ballots) if tuned.candidates is None else tuned.candidates
    calibration = Calibration.fit(tuning, data.gold, tuning.types)
    edges = offsets_of([len(texts[split]) for split in data.first_sentences]).tolist()
    found = {
        split: tuning[(start <= tuning.starts) & (tuning.starts < end)].moved(-start)
        for split, start, end in zip(data.first_sentences, edges, edges[1:], strict=False)
    }
    if "test" in texts:
        ballots = selection.ballots("test", texts["test"])
        found["test"] = tuned.vote.candidates(ballots) if tuned else shares(ballots.members)
    return {split: calibration.apply(each) for split, each in found.items()}
