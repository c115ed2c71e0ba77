"""Writes a small synthetic, model-labelled English corpus, and two lists of names that stand in for taggers."""

import json
import random
import re
from pathlib import Path

# Each of these is a person in some sentences and a place in others, and both lists claim it.
SHARED = ["Florence", "Victoria", "Jordan", "Sydney"]
NAMES = {
    "PER": ["Mira Sen", "Tomas Reyl", "Anika Rao", "Omar Dahl", "Lena Voss", "Kofi Marsh", "Ravi Lund", *SHARED],
    "LOC": ["Puri", "Lisbon", "Nairobi", "Osaka", "Lima", "Cape Town", "Dhaka", "Oslo", *SHARED],
    "ORG": ["Zenith Mills", "Lima Freight", "Oslo Robotics", "Brightwell", "Harbor & Finch", "Norvale Bank"],
}
PATTERNS = [
    "{PER} flew to {LOC} on Monday.",
    "We met {PER} near {LOC} last week.",
    "{PER} joined {ORG} in March.",
    "{ORG} opened an office in {LOC}.",
    "According to {PER}, {ORG} is hiring.",
    "It rained in {LOC} all day.",
    "The train from {LOC} was late again.",
    "Shares of {ORG} fell, said {PER}.",
    "Ask {PER} about the invoice.",
    "Nobody came to the meeting.",
]
LISTS = {
    "directory.tsv": {"PERSON": NAMES["PER"][1:], "COMPANY": NAMES["ORG"][1:]},
    "atlas.tsv": {"GPE": NAMES["LOC"]},
}
SENTENCES = 150


def sentence(rng: random.Random) -> dict[str, object]:
    text, labels = "", []
    for piece in re.split(r"[{}]", rng.choice(PATTERNS)):
        words = rng.choice(NAMES[piece]) if piece in NAMES else piece
        if piece in NAMES:
            labels.append([len(text), len(text) + len(words), piece])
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
