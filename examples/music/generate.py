"""Writes synthetic, model-labelled requests to a music app, and three lists of names that stand in for taggers."""

import json
import random
import re
from pathlib import Path

ADJECTIVES, NOUNS = map(
    str.split,
    [
        "paper iron silver hollow quiet velvet broken golden northern electric crooked gentle wild distant little "
        "bitter frozen hidden lonely scarlet morning restless marble copper last new good late",
        "moon fox river garden mirror harbour lantern window thunder meadow engine sparrow candle bridge shadow "
        "orchard compass ribbon tower ocean valley letter winter station night week friend show",
    ],
)
# Names of all types are made of the same everyday words, so only a list can tell a song from a band.
FORMS = ["{a} {n}", "{a} {n}", "the {a} {n}", "{a} {n} {m}", "{n} and the {a} {m}", "{n} of the {a} {m}"]
PATTERNS = [
    "play {SONG} by {BAND}",
    "get tickets for {BAND} at {VENUE}",
    "tell me about {ANY}",
    "search for {ANY} again",
    "is {ANY} as good as {ANY}",
    "send my friend a link to {ANY} and {ANY}",
    "i heard about {ANY} last week",
    "find {ANY} {ANY}",
    "any news on {ANY} tonight",
    "show me something like {ANY} for a quiet night",
]
# Each type, and what each of the three lists calls it.
OWN_TYPES = {
    "SONG": ("TRACK", "TUNE", "NUMBER"),
    "BAND": ("ARTIST", "GROUP", "ACT"),
    "VENUE": ("PLACE", "CLUB", "HALL"),
}
# Each list knows one type well. Of the other types it knows fewer names, and files some under a wrong type.
SPECIALITIES = {"titles.tsv": "SONG", "artists.tsv": "BAND", "places.tsv": "VENUE"}
SHARE_OF_ITS_OWN, SHARE_OF_OTHERS, SHARE_MISFILED = 0.9, 0.6, 0.2
IN_THE_MANUAL = {"paper moon": "SONG", "the iron sparrow": "BAND"}
NAMES_OF_A_TYPE = 100
SENTENCES = 200


def name(rng: random.Random) -> str:
    noun, other = rng.sample(NOUNS, 2)
    return rng.choice(FORMS).format(a=rng.choice(ADJECTIVES), n=noun, m=other)


def sentence(names: dict[str, list[str]], rng: random.Random) -> dict[str, object]:
    text, labels = "", []
    for piece in re.split(r"[{}]", rng.choice(PATTERNS)):
        kind = rng.choice(list(names)) if piece == "ANY" else piece
        words = rng.choice(names[kind]) if kind in names else piece
        if kind in names:
            labels.append([len(text), len(text) + len(words), kind])
        text += words
    return {"text": text, "label": labels}


def make_list(names: dict[str, list[str]], speciality: str, rng: random.Random) -> dict[str, str]:
    type_of = {}
    for kind, of_kind in names.items():
        wrong = [other for other in names if other != kind]
        for each in of_kind:
            if kind == speciality:
                if rng.random() < SHARE_OF_ITS_OWN:
                    type_of[each] = kind
            elif rng.random() < SHARE_OF_OTHERS:
                type_of[each] = rng.choice(wrong) if rng.random() < SHARE_MISFILED else kind
    return type_of | IN_THE_MANUAL


def write_corpus(folder: Path, seed: int = 0) -> None:
    rng = random.Random(seed)
    names = {kind: [name(rng) for _ in range(NAMES_OF_A_TYPE)] for kind in OWN_TYPES}
    records = (json.dumps(sentence(names, rng)) + "\n" for _ in range(SENTENCES))
    (folder / "labelled.jsonl").write_text("".join(records), encoding="utf-8")
    for place, (file, speciality) in enumerate(SPECIALITIES.items()):
        lines = (f"{each}\t{OWN_TYPES[kind][place]}\n" for each, kind in make_list(names, speciality, rng).items())
        (folder / file).write_text("".join(sorted(lines)), encoding="utf-8")


if __name__ == "__main__":
    write_corpus(Path(__file__).parent)
