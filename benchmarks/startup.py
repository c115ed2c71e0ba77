"""How long the quick commands take, against importing scikit-learn's linear models. Medians of interleaved rounds."""

import sys
from statistics import median

from measuring import VOTEENS, measure

ROUNDS = 9
COMMANDS = {
    "import sklearn.linear_model": (sys.executable, "-c", "import sklearn.linear_model"),
    "voteens --help": (*VOTEENS, "--help"),
    "voteens plugins": (*VOTEENS, "plugins"),
}

if __name__ == "__main__":
    rounds = [[measure(*command) for command in COMMANDS.values()] for _ in range(ROUNDS)]
    times = [(median(c.wall for c in costs), median(c.cpu for c in costs)) for costs in zip(*rounds, strict=True)]
    for name, (wall, cpu) in zip(COMMANDS, times, strict=True):
        print(f"{name:28} {wall:.2f} s wall ({wall / times[0][0]:.2f}), {cpu:.2f} s CPU ({cpu / times[0][1]:.2f})")
    print(f"load {rounds[-1][-1].load:.1f}")
