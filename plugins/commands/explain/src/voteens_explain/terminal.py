"""A record of `explain`, for a person to read."""

import json
from collections.abc import Iterator
from itertools import groupby

from voteens_explain.records import NO_ANSWER, Record


def lines_of(record: Record) -> Iterator[str]:
    """Each sentence as its tokens, with its candidates under it. Asked about words, only the sentences with those."""
    known_as = f" (id {_quoted(record['id'])})" if record.get("id") not in (None, record.get("file")) else ""
    yield _one_line(f"{record['file']}:{record['line']}{known_as}")
    if silent := record.get("unanswered_by"):
        yield f"  No answer from {_one_line(', '.join(silent))}."
    # The last is first, so that each sentence can take its own from the end.
    waiting = sorted([*record.get("about", ()), *record["candidates"]], key=lambda each: each["start"])[::-1]
    for _, run in groupby(record["tokens"], lambda token: token["sentence"]):
        tokens, own = list(run), []
        while waiting and waiting[-1]["start"] < tokens[-1]["end"]:
            own.append(waiting.pop())
        if own or "about" not in record:
            yield "  tokens: " + _one_line(" | ".join(token["text"] for token in tokens))
            yield from (line for each in own for line in _finding(each))
    if record["entities"] is None:
        yield f"  {NO_ANSWER}"
    elif not record["candidates"] and "about" not in record:
        yield "  No member proposed a candidate in this text."
    yield ""


def _finding(found: Record) -> Iterator[str]:
    place = f"{_quoted(found['text'])} at {found['start']}-{found['end']}"
    if "chance" in found:
        threshold = "no threshold" if found["threshold"] is None else f"threshold {found['threshold']:.4g}"
        verdict = f"{'kept' if found['kept'] else 'lost'} {_one_line(found['type'])}"
        yield f"    {verdict} {place}: chance {found['chance']:.4g}, {threshold}. {found['why']}"
    else:
        yield f"    asked {place}: {found['why']}"
        if found["proposed"]:
            return
    width = max(map(len, found["members"]), default=0)
    for name, said in found["members"].items():
        say = "no answer" if said is None else "; ".join(_proposal(each, found) for each in said) or "nothing"
        yield _one_line(f"        {name:<{width}}  {say}")


def _proposal(own: Record, found: Record) -> str:
    words = "" if (own["start"], own["end"]) == (found["start"], found["end"]) else f" {_quoted(own['text'])}"
    return f"{own['type']}{words}" + ("" if own["score"] is None else f", score {own['score']:.4g}")


def _quoted(value: object) -> str:
    return _one_line(json.dumps(value, ensure_ascii=False))


def _one_line(text: str) -> str:
    """The console disarms control codes. A line break is left to it, and would let a text forge a line of its own."""
    return "\\n".join(text.splitlines())
