"""What the benchmarks share. As a script it measures any command: `python benchmarks/measuring.py COMMAND...`."""

import os
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event

import attrs
import psutil

from voteens import Corpus, Sentence
from voteens.corpus.labels import Scheme
from voteens.corpus.significance import Comparison
from voteens.formats.destination import Destination
from voteens.plugins.registry import Registry

ROOT = Path(__file__).resolve().parent.parent
VOTEENS = (sys.executable, "-m", "voteens")
SAMPLE_SECONDS = 0.25


@attrs.frozen
class Cost:
    wall: float
    cpu: float
    """Seconds, summed over the process and its workers."""
    memory: float
    """The highest sum of the resident memory of all those processes, in GB. Shared pages count once for each."""
    load: float
    """The machine's one-minute load average at the end. Wall times mean little if it exceeds the cores."""

    def __str__(self) -> str:
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU, {self.memory:.2f} GB, load {self.load:.1f}"


def corpora() -> Path:
    if not os.environ.get("VOTEENS_DATA"):
        sys.exit("Set VOTEENS_DATA to the folder of corpora.")
    return Path(os.environ["VOTEENS_DATA"]).resolve()


def measure(*command: object, quiet: bool = True) -> Cost:
    """Run a command to its end. `quiet` drops its standard output."""
    cpu, start, ended = _children_cpu(), time.perf_counter(), Event()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL if quiet else None)
    with ThreadPoolExecutor() as pool:
        peak = pool.submit(_peak_memory, psutil.Process(child.pid), ended)
        try:
            child.wait()
        finally:
            wall = time.perf_counter() - start
            ended.set()
    if child.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {child.returncode}")
    return Cost(wall, _children_cpu() - cpu, peak.result() / 1e9, os.getloadavg()[0])


def measure_run(experiment: Path, folder: Path, jobs: int, *options: object) -> Cost:
    """`voteens run` into `folder/run`, with `folder/cache` as its cache."""
    places = "--output", folder / "run", "--cache", folder / "cache"
    return measure(*VOTEENS, "run", experiment, *places, "--jobs", jobs, *options)


def gain(gap: Comparison, of: str | None = None) -> str:
    """Of the comparison's `system`, unless the other one is named."""
    if of == gap.against:
        return f"{-gap.difference:+.2f} ({-gap.high:+.2f} to {-gap.low:+.2f})"
    return f"{gap.difference:+.2f} ({gap.low:+.2f} to {gap.high:+.2f})"


def write_columns(path: Path, corpus: Corpus, scheme: Scheme = "bio") -> Path:
    sentences = (Sentence(sentence.tokens, sentence.entities) for sentence in corpus.sentences())
    Destination.open("conll", path, Registry.discover(), scheme=scheme).write(sentences)
    return path


def _peak_memory(process: psutil.Process, ended: Event) -> int:
    peak = 0
    while not ended.wait(SAMPLE_SECONDS):
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
    return peak


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    print(measure(*sys.argv[1:], quiet=False), file=sys.stderr)
