"""The `patterns` recognizer with a million made-up names against a thousand, on the same text. CPU time."""

import random
import resource
import time

from voteens import InputFile
from voteens_patterns import Patterns

SYLLABLES = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
SENTENCES = 10_000


def made_up(rng: random.Random, words: int) -> str:
    return " ".join("".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))) for _ in range(words))


def seconds_to_search(names: list[str], texts: list[str]) -> float:
    file, start = InputFile("names.txt", "\n".join(names).encode()), time.process_time()
    recognize, loaded = Patterns(file).load(), time.process_time()
    found = sum(len(answer.entities) for answer in recognize(texts))
    searching, words = time.process_time() - loaded, sum(len(text.split()) for text in texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{len(names):,} names: loaded in {loaded - start:.2f} s, {words / searching:,.0f} words a second, "
        f"{found:,} found, {peak:.2f} GB at most"
    )
    return searching


def main() -> None:
    rng = random.Random(0)
    names = [made_up(rng, rng.randint(1, 3)).title() for _ in range(1_000_000)]
    texts = [f"{made_up(rng, 9)} {rng.choice(names[:1000])} {made_up(rng, 9)}." for _ in range(SENTENCES)]
    few, many = seconds_to_search(names[:1000], texts), seconds_to_search(names, texts)
    print(f"A thousand times the names take {many / few:.2f} times as long to search")


if __name__ == "__main__":
    main()
