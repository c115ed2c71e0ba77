"""One timing for tagging.py, in a process that has seen no text. It prints JSON."""

import json
import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time

import voteens

SINGLE_CALLS, EARLY_CALLS = 2000, 20


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = process_time()
    work(*arguments)
    return process_time() - start


def main(folder: Path, model: str, way: str) -> dict[str, float]:
    started = process_time()
    if model == "crf":
        from peers import tag_with_tutorial_crf

        tag: Callable[..., object] = partial(tag_with_tutorial_crf, pickle.loads((folder / model).read_bytes()))
    else:
        tag = voteens.load(folder / model).tag
    ready = process_time()
    figures = {"load": ready - started}
    if way == "raw":
        text = (folder / "all.txt").read_text(encoding="utf-8")
        took = seconds(tag, text)
        return figures | {"rate": len(text.split()) / took, "process": process_time()}
    sentences = json.loads((folder / "sentences.json").read_text())
    if way == "bulk":
        return figures | {"rate": sum(map(len, sentences)) / seconds(tag, sentences)}
    calls = [seconds(tag, [sentence]) for sentence in sentences[:SINGLE_CALLS]]
    rate = sum(map(len, sentences[:SINGLE_CALLS])) / sum(calls)
    return figures | {"rate": rate, "first": calls[0] / median(calls[1:EARLY_CALLS])}


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1]), *sys.argv[2:])))
