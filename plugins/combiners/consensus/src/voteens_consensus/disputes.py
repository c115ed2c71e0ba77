"""The records on which members differ, worst first, with who said what. `voteens review` reads them."""

import json
from collections import defaultdict
from typing import Any

import attrs
import numpy as np

from voteens import Ballots, Corpus, Floats, VoteRule
from voteens_consensus.poll import Mask, Poll

FILE_NAME = "disputes.jsonl"


def disputes_file(
    poll: Poll, support: Floats, is_kept: Mask, rule: VoteRule, ballots: Ballots, combined: Corpus
) -> tuple[str, bytes, int]:
    """Its name, its content and the number of its records. Text that has gold labels is in no dispute."""
    is_against = ~poll.proposed & (~rule.state["narrow"][poll.member] | poll.touches)
    is_disputed = poll.by_candidate(is_against) > 0
    if ballots.labelled is not None:
        is_disputed &= ~ballots.labelled[poll.candidates.starts]
    chosen, text = np.flatnonzero(is_disputed), combined.text
    sentences = text.sentence_ids[poll.candidates.starts[chosen]]
    owners = text.documents[sentences] if combined.raw else sentences
    # Each carries its number as its score, which is how it is known again among the characters of its document.
    numbered = attrs.evolve(poll.candidates[chosen], scores=chosen + 1.0)
    documents = attrs.evolve(combined, entities=numbered).documents()
    doubts = np.bincount(owners, np.where(is_kept, 1 - support, support)[chosen])
    edges, names = poll.candidate.searchsorted(np.arange(len(is_kept) + 1)).tolist(), np.array(ballots.names)
    sides = {"for": poll.proposed, "against": is_against}
    found = defaultdict[int, list[dict[str, Any]]](list)
    for owner in np.unique(owners).tolist():
        for each in documents[owner].entities:
            at = round(each.confidence or 0) - 1
            stances = slice(edges[at], edges[at + 1])
            found[owner].append(
                {"type": each.type, "start": each.start, "end": each.end, "text": each.text}
                | {"kept": bool(is_kept[at]), "support": round(float(support[at]), 4)}
                | {side: names[poll.member[stances][mask[stances]]].tolist() for side, mask in sides.items()}
            )
    lines = [
        json.dumps({"record": owner, "doubt": round(float(doubts[owner]), 4), "disputes": found[owner]}) + "\n"
        for owner in sorted(found, key=lambda owner: -doubts[owner])
    ]
    return FILE_NAME, "".join(lines).encode(), len(lines)


def gold_records_file(ballots: Ballots, combined: Corpus) -> dict[str, bytes]:
    """The numbers of the records that have gold labels throughout, so that a later merge keeps them as gold."""
    if ballots.labelled is None:
        return {}
    owners = combined.text.documents[combined.text.sentence_ids] if combined.raw else combined.text.sentence_ids
    whole = np.setdiff1d(owners[ballots.labelled], owners[~ballots.labelled])
    return {"gold-records.jsonl": "".join(f"{each}\n" for each in whole.tolist()).encode()}
