"""`voteens serve` under load: whether its answers are those of `tag`, its memory, and its rate.

python benchmarks/serving.py [clients] [batches] [--model RUN] [--requests N] [--rounds N]

clients: eight clients at once send one short text in each request. The texts are runs of 4 to 10 words, drawn at random
from IL-NER Telugu's training set. Each reply is compared with the record that `voteens tag` wrote for its text.

batches: that set's sentences are sent 64 to a request, and given to `Model.tag_documents` in this process, in turns.
Both have seen the text once before. The rates are of CPU time, which is the server's alone, and of wall time, which
includes the clients' work and means something only on a quiet machine.

Without --model, the recipe is run first.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import psutil
from accuracy import dataset_of, write_recipe
from measuring import VOTEENS

import voteens

PARTS = ("clients", "batches")
CLIENTS = 8
BATCH = 64
STEPS = 10


@contextmanager
def serving(model: Path) -> Iterator[tuple[psutil.Process, int]]:
    with subprocess.Popen([*VOTEENS, "serve", model, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            if not (ready := re.search(r"http://127.0.0.1:(\d+)", line := server.stderr.readline())):
                raise SystemExit(line)
            yield psutil.Process(server.pid), int(ready[1])
        finally:
            server.terminate()


def replies(port: int, batches: Sequence[list[str]], clients: int) -> list[bytes]:
    """In order. Each client has one connection, and sends a request when it has the reply to its last."""
    received = [b""] * len(batches)

    def client(first: int) -> None:
        with closing(HTTPConnection("127.0.0.1", port)) as connection:
            for at in range(first, len(batches), clients):
                connection.request("POST", "/tag", json.dumps({"texts": batches[at]}).encode())
                reply = connection.getresponse()
                received[at] = reply.read()
                assert reply.status == 200, received[at]

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return received


def clients(model: Path, sentences: list[str], requests: int, folder: Path) -> None:
    rng, words = random.Random(0), " ".join(sentences).split()
    starts = (rng.randrange(len(words) - 10) for _ in range(requests))
    texts = [" ".join(words[start : start + rng.randint(4, 10)]) for start in starts]
    (given := folder / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    tagged = subprocess.run([*VOTEENS, "tag", model, given, "--to", "spans"], stdout=subprocess.PIPE, check=True)
    expected = list(map(json.loads, tagged.stdout.splitlines()))
    differing, memory, size = 0, [], requests // STEPS
    with serving(model) as (server, port):
        cpu = cpu_of(server)
        for start in range(0, requests, size):
            got = replies(port, [[text] for text in texts[start : start + size]], CLIENTS)
            pairs = zip(got, expected[start : start + size], strict=True)
            differing += sum(json.loads(reply) != {"documents": [record]} for reply, record in pairs)
            memory.append(server.memory_info().rss / 1e6)
        cpu = cpu_of(server) - cpu
    entities = sum(len(each["entities"]) for each in expected)
    print(f"{requests:,} requests with {entities:,} entities: {differing} replies differ from `voteens tag`")
    print(f"MB after each {size:,}: {' '.join(f'{each:.1f}' for each in memory)}; {memory[-1] / memory[0]:.3f} times")
    print(f"{requests / cpu:,.0f} requests in a second of the server's CPU time")


def batches(model: Path, sentences: list[str], rounds: int) -> None:
    loaded, cut = voteens.load(model).warm(), [sentences[at : at + BATCH] for at in range(0, len(sentences), BATCH)]
    with serving(model) as (server, port):
        in_python = {
            "the same batches": lambda: [deque(loaded.tag_documents(each), 0) for each in cut],
            "all at once": lambda: deque(loaded.tag_documents(sentences), 0),
        }
        served = {"one client": partial(replies, port, cut, 1), "eight clients": partial(replies, port, cut, CLIENTS)}
        times = [
            {name: seconds(work, time.process_time) for name, work in in_python.items()}
            | {name: seconds(work, partial(cpu_of, server)) for name, work in served.items()}
            for _ in range(1 + rounds)
        ][1:]
    print(f"{len(sentences):,} texts; medians and ranges of {rounds} rounds; load {os.getloadavg()[0]:.1f}")
    for name in served:
        for baseline in in_python:
            cpu, wall = ([each[baseline][clock] / each[name][clock] for each in times] for clock in (0, 1))
            rate = len(sentences) / median(each[name][0] for each in times)
            print(f"{name} ({rate:,.0f} texts a CPU s) against {baseline}: CPU {spread(cpu)}, wall {spread(wall)}")


def seconds(work: Callable[[], object], cpu_clock: Callable[[], float]) -> tuple[float, float]:
    cpu, wall = cpu_clock(), time.perf_counter()
    work()
    return cpu_clock() - cpu, time.perf_counter() - wall


def cpu_of(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def spread(ratios: list[float]) -> str:
    return f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def main(folder: Path, parts: list[str], model: Path | None, requests: int, rounds: int) -> None:
    experiment = write_recipe("il-ner-telugu", folder)
    model = model or voteens.run(experiment, folder / "run", cache=folder / "cache").folder
    sentences = [" ".join(each) for each in dataset_of(experiment).splits["train"].text.sentences()]
    if "clients" in parts:
        clients(model, sentences, requests, folder)
    if "batches" in parts:
        batches(model, sentences, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}. Default: all.")
    parser.add_argument("--model", type=Path, help="A model for Telugu.")
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=7)
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'")
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), given.parts or list(PARTS), given.model, given.requests, given.rounds)
