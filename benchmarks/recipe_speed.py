"""The recipe from a cold cache with one worker and with two; then the same again, and with another optimizer.

python benchmarks/recipe_speed.py [CORPUS]    one of accuracy.py's; by default il-ner-telugu
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from accuracy import write_recipe
from measuring import Cost, measure, measure_run


def written(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in (folder / "cache").rglob("*.zip")}


def ceiling() -> float:
    """What two busy processes get done here against one. It is well below 2 where the cores are hardware threads."""

    def loop(_: int) -> Cost:
        return measure(sys.executable, "-c", "for number in range(10**8): pass")

    alone = loop(0)
    with ThreadPoolExecutor() as pool:
        return 2 * alone.wall / max(cost.wall for cost in pool.map(loop, range(2)))


def main(folder: Path, corpus: str) -> None:
    experiment = write_recipe(corpus, folder)
    one = measure_run(experiment, folder / "one", 1)
    two = measure_run(experiment, folder, 2)
    print(f"cold, one worker: {one}\ncold, two workers: {two}; {one.wall / two.wall:.2f} times as fast")
    print(f"two plain loops side by side: {ceiling():.2f} times the rate of one")
    for optimizer in ("lbfgs", "nsga2"):
        entries = written(folder)
        again = measure_run(experiment, folder, 2, "--set", f"ensembles.0.optimizer={optimizer}")
        new_entries = len(written(folder).items() - entries.items())
        print(
            f"again with {optimizer}: {again}; {again.wall / two.wall:.2f} of the cold wall time, "
            f"{again.cpu / two.cpu:.2f} of its CPU time; {new_entries} cache entries written"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1] if len(sys.argv) > 1 else "il-ner-telugu")
