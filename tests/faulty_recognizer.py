"""A small recognizer that is sound, or has the one fault that it is asked for. Workers import this module."""

import itertools
import os
import re
import unicodedata

import attrs

from voteens import Document, InputFile, Mention

CALLS = itertools.count()
PLACES = InputFile("places.txt", b"Rampur|London")


@attrs.frozen
class Places:
    """The places in a file."""

    fault: str = ""
    files: dict[str, InputFile] = attrs.field(factory=lambda: {"LOC": PLACES})
    least: int = 1
    learnt: list[str] = attrs.field(factory=list, init=False)

    def fingerprint(self):
        return {"counts calls": str(next(CALLS)), "names its process": str(os.getpid()), "number": 1}.get(
            self.fault, "1"
        )

    def announce(self, texts):
        return None if self.fault == "says nothing" else f"{texts} texts."

    def load(self):
        return self.recognize

    def recognize(self, texts):
        if self.fault == "sorts in place":
            texts.sort()
        if self.fault == "drops repeats":
            texts = dict.fromkeys(texts)
        for place, text in enumerate(sorted(texts, key=len) if self.fault == "sorts by length" else texts):
            if self.fault == "needs a word":
                text.split()[0]
            found = () if self.fault == "looks at the batch" and place else tuple(self.find(text))
            if self.fault == "returns triples":
                found = tuple(attrs.astuple(each)[:3] for each in found)
            yield Document(text, found * (1 + (self.fault == "repeats")), abstains=self.fault == "half abstains")

    def find(self, text):
        read = {"normalises": unicodedata.normalize("NFC", text), "truncates": text[:2000]}.get(self.fault, text)
        for found in re.finditer("|".join([self.files["LOC"].text(), *self.learnt]), read):
            if self.fault == "counts bytes":
                yield Mention("LOC", *(len(text[:end].encode()) for end in found.span()))
            else:
                kind = "B-LOC" if self.fault == "gives labels" else "LOC"
                yield Mention(kind, *found.span(), found[0], 90 if self.fault == "percent" else 0.9)
