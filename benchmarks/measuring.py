"""What the benchmarks share. As a script it measures any command: `python benchmarks/measuring.py COMMAND...`."""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import attrs
import psutil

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
    cpu, start, peak = _children_cpu(), time.perf_counter(), 0
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL if quiet else None) as child:
        process = psutil.Process(child.pid)
        while child.returncode is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            with suppress(subprocess.TimeoutExpired):
                child.wait(SAMPLE_SECONDS)
    if child.returncode:
        sys.exit(f"{' '.join(map(str, command))} exited with {child.returncode}")
    return Cost(time.perf_counter() - start, _children_cpu() - cpu, peak / 1e9, os.getloadavg()[0])


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


if __name__ == "__main__":
    print(measure(*sys.argv[1:], quiet=False), file=sys.stderr)
