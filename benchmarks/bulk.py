"""`voteens tag` on large tables: its memory, the gain from two workers, and a cluster that loses a worker.

python benchmarks/bulk.py [memory] [workers] [cluster] [--model RUN] [--tokens N] [--kinds csv,jsonl,parquet]

The texts are those of IL-NER Telugu's training set, three sentences to a row, dealt again and again. One word of each
row is made unique, so that the vocabulary grows as that of real text does. Without --model, the recipe is run first.
"""

import argparse
import csv
import filecmp
import json
import logging
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import psutil
import pyarrow
import pyarrow.parquet
from accuracy import dataset_of, write_recipe
from measuring import VOTEENS, Cost, measure
from recipe_speed import ceiling

import voteens

PARTS = ("memory", "workers", "cluster")
SENTENCES_A_ROW = 3


def rows(sentences: list[tuple[str, ...]], tokens: int) -> Iterator[dict[str, object]]:
    rng = random.Random(0)
    for number in count():
        words = [word for sentence in rng.sample(sentences, SENTENCES_A_ROW) for word in sentence]
        words[rng.randrange(len(words))] += "".join(chr(0xC15 + int(digit)) for digit in str(number))
        yield {"key": number, "body": " ".join(words), "weight": rng.random()}
        if (tokens := tokens - len(words)) <= 0:
            return


def table(folder: Path, sentences: list[tuple[str, ...]], tokens: int, kind: str) -> Path:
    if (path := folder / f"{tokens}.{kind}").exists():
        return path
    if kind == "parquet":  # In one row group, which is the hardest to stream.
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows(sentences, tokens))), path)
        return path
    with path.open("w", encoding="utf-8", newline="") as file:
        if kind == "csv":
            (writer := csv.DictWriter(file, ["key", "body", "weight"])).writeheader()
            writer.writerows(rows(sentences, tokens))
        else:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows(sentences, tokens))
    return path


def output_of(given: Path, name: str) -> Path:
    return given.with_stem(f"{given.stem}-{name}")


def command(model: Path, given: Path, name: str, *options: object) -> list[str]:
    columns = "--text-column", "body", "--output-column", "entities"
    return list(map(str, (*VOTEENS, "tag", model, given, *columns, "--output", output_of(given, name), *options)))


def tag(model: Path, given: Path, name: str, *options: object) -> Cost:
    print(f"{given.name}, {name}: {(cost := measure(*command(model, given, name, *options)))}", flush=True)
    return cost


def require_same(given: Path, name: str) -> None:
    if not filecmp.cmp(output_of(given, "alone"), output_of(given, name), shallow=False):
        sys.exit(f"The output of '{name}' differs from that of one process.")
    print(f"'{name}' wrote the same bytes as one process.")


def memory(model: Path, small: Path, large: Path) -> None:
    tenth, whole = tag(model, small, "alone"), tag(model, large, "alone")
    print(f"{large.suffix}: ten times the text takes {whole.memory / tenth.memory:.2f} times the memory")


def workers(model: Path, given: Path) -> None:
    """Plain loops are timed before, between and after, as the machine's speed drifts."""
    loops = [ceiling()]
    alone = tag(model, given, "alone")
    loops.append(ceiling())
    two = tag(model, given, "two", "--jobs", 2)
    loops.append(ceiling())
    require_same(given, "two")
    gain, most = alone.wall / two.wall, sorted(loops)[1]
    print(f"two workers: {gain:.2f} times as fast; two plain loops: {', '.join(f'{each:.2f}' for each in loops)}")
    print(f"that is {gain / most:.2f} of the loops' median gain, for {two.cpu / alone.cpu:.2f} times the CPU time")


def cluster(model: Path, given: Path) -> None:
    from distributed import Client, LocalCluster

    if not output_of(given, "alone").exists():
        tag(model, given, "alone")
    on_this_machine = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    kept = given.with_name(f".{output_of(given, 'cluster').name}.progress")
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard": False},
            local_directory=str(given.parent),
            silence_logs=logging.CRITICAL,
            **on_this_machine,
        ) as local,
        Client(local) as client,
        subprocess.Popen(command(model, given, "cluster", "--scheduler", local.scheduler_address)) as child,
    ):
        busy: list[str] = []
        while not busy:
            if child.poll() is not None:
                sys.exit("The job ended before a worker could be killed. Give it more --tokens.")
            time.sleep(0.1)
            busy = [worker for worker, tasks in client.processing().items() if tasks] if kept.exists() else []
        [victim] = [nanny.pid for nanny in local.workers.values() if nanny.worker_address == busy[0]]
        psutil.Process(victim).kill()
        print(f"killed the worker at {busy[0]} in the middle of a batch; the command exited with {child.wait()}")
    require_same(given, "cluster")


def main(folder: Path, parts: list[str], model: Path | None, tokens: int, kinds: list[str]) -> None:
    experiment = write_recipe("il-ner-telugu", folder)
    model = model or voteens.run(experiment, folder / "run", cache=folder / "cache").folder
    sentences = list(dataset_of(experiment).splits["train"].text.sentences())
    measure(*command(model, table(folder, sentences, 1_000, "csv"), "warming"))  # The first use compiles.
    for kind in kinds if "memory" in parts else ():
        memory(model, table(folder, sentences, tokens // 10, kind), table(folder, sentences, tokens, kind))
    if "workers" in parts:
        workers(model, table(folder, sentences, tokens, kinds[0]))
    if "cluster" in parts:
        cluster(model, table(folder, sentences, max(tokens // 10, 500_000), "parquet"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}. Default: all.")
    parser.add_argument("--model", type=Path, help="A model for Telugu.")
    parser.add_argument("--tokens", type=int, default=10_000_000, help="Of the large table. The others have a tenth.")
    parser.add_argument("--kinds", default="csv,jsonl,parquet")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), given.parts or list(PARTS), given.model, given.tokens, given.kinds.split(","))
