"""Writes a small synthetic, model-labelled English corpus, and two lists of names that stand in for taggers."""

import json
import random
import re
from itertools import cycle
from pathlib import Path

GIVEN, FAMILY, CITIES, TRADES = map(
    str.split,
    [
        "Mira Tomas Anika Omar Lena Kofi Ravi Ines Yusuf Hana Pavel Noor Arjun Sofia Emeka Mei",
        "Sen Reyl Rao Dahl Voss Marsh Lund Okoye Brandt Quill Ferro Hale Nakai Orlov Pike Tarn",
        "Puri Lisbon Nairobi Osaka Lima Dhaka Oslo Quito Accra Hanoi Patna Porto Riga Tunis Perth Kyoto",
        "Mills Freight Robotics Bank Foods",
    ],
)
# Each of these is a person in some sentences and a place in others, and both lists claim it.
SHARED = ["Florence", "Victoria", "Jordan", "Sydney"]
NAMES = {
    "PER": [*map(" ".join, zip(GIVEN, FAMILY, strict=True)), *GIVEN, *FAMILY, *SHARED],
    "LOC": [*CITIES, *(f"{side} {city}" for side in ("North", "Old") for city in CITIES[::2]), *SHARED],
    "ORG": [f"{name} {trade}" for name, trade in zip([*CITIES, *FAMILY], cycle(TRADES))] + ["Brightwell", "Norvale"],
}
PATTERNS = [
    "{PER} flew to {LOC} on Monday.",
    "We met {PER} near {LOC} last week.",
    "{PER} joined {ORG} in March.",
    "{ORG} opened an office in {LOC}.",
    "It rained in {LOC} all day.",
    "Nobody came on Friday.",
    "{ANY} was in the news.",
    "They asked about {ANY}.",
    "She knows {ANY} and {ANY} well.",
]
# Like real taggers, each misses some names.
LISTS = {
    "directory.tsv": {"PERSON": NAMES["PER"][4:], "COMPANY": NAMES["ORG"][4:]},
    "atlas.tsv": {"GPE": [name for name in NAMES["LOC"] if not name.startswith("Old")]},
}
SENTENCES = 150


def sentence(rng: random.Random) -> dict[str, object]:
    text, labels = "", []
    for piece in re.split(r"[{}]", rng.choice(PATTERNS)):
        kind = rng.choice(list(NAMES)) if piece == "ANY" else piece
        words = rng.choice(NAMES[kind]) if kind in NAMES else piece
        if kind in NAMES:
            labels.append([len(text), len(text) + len(words), kind])
        text += words
    return {"text": text, "label": labels}


def write_corpus(folder: Path) -> None:
    rng = random.Random(0)
    records = (json.dumps(sentence(rng)) + "\n" for _ in range(SENTENCES))
    (folder / "labelled.jsonl").write_text("".join(records), encoding="utf-8")
    for file, types in LISTS.items():
        lines = (f"{name}\t{kind}\n" for kind, names in types.items() for name in names)
        (folder / file).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write_corpus(Path(__file__).parent)
