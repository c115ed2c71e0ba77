"""How reading and converting grow: with a corpus up to 3M tokens, and with one document up to 1M characters.

Each figure is from a fresh process, less what it took to start. Linear growth gives a ratio near 4.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SENTENCE, SENTENCE_TOKENS = "Mira Sen left Puri for the hills on day {:06}. ", 11
JOBS = ("read", "spans", "conll")


def write(path, documents, sentences):
    length = len(SENTENCE.format(0))
    label = [
        [at * length + a, at * length + b, kind]
        for at in range(sentences)
        for a, b, kind in ((0, 8, "P"), (14, 18, "L"))
    ]
    with path.open("w") as file:
        for number in range(documents):
            text = "".join(SENTENCE.format(number + at) for at in range(sentences))
            print(json.dumps({"text": text, "label": label}), file=file)


def work(job, path):
    from voteens import read_corpus
    from voteens.cli import app
    from voteens.plugins.registry import Registry

    Registry.discover()
    started, before = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if job == "read":
        read_corpus(path)
    else:
        app(["convert", path, "--to", job, "--output", f"{path}.out"], standalone_mode=False)
    print(time.process_time() - started, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024)


def measure(job, path):
    printed = subprocess.run([sys.executable, __file__, job, path], capture_output=True, check=True).stdout
    return [float(figure) for figure in printed.split()]


def main():
    many, long = 3_000_000 // (10 * SENTENCE_TOKENS), 1_000_000 // len(SENTENCE.format(0))
    sizes = {"3M tokens": ((many // 4, 10), (many, 10)), "1M characters": ((1, long // 4), (1, long))}
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "quarter"), Path(folder, "whole")
        for name, shapes in sizes.items():
            for path, shape in zip(paths, shapes, strict=True):
                write(path, *shape)
            for job in JOBS:
                (few_seconds, few_mb), (seconds, mb) = (measure(job, path) for path in paths)
                ratios = f"{seconds / few_seconds:.1f} and {mb / max(few_mb, 1):.1f} times a quarter's"
                print(f"{name}, {job}: {seconds:.1f} CPU s and {mb:.0f} MB; {ratios}", flush=True)


if __name__ == "__main__":
    work(*sys.argv[1:]) if sys.argv[1:] else main()
