"""Text in a script that is not the language's, or not the training set's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import regex

from voteens import Corpus, Language, Notice

_LETTER = regex.compile(r"\p{Letter}")


def script_notices(splits: Mapping[str, Corpus], language: Language) -> Iterator[Notice]:
    scripts = {name: corpus.text.script for name, corpus in splits.items()}
    first = next(iter(splits))
    for name, corpus in splits.items():
        if foreign := _foreign_files(corpus, language.scripts):
            sentences = np.flatnonzero([file == foreign[0] for file in corpus.files])
            others = f", the first of {len(foreign)} such files of {name}" if len(foreign) > 1 else ""
            yield Notice(
                f"this file is mostly in the {corpus.text.select(sentences).script} script{others}, and the "
                f"language is written in {' or '.join(language.scripts)}. Check the language and the encoding.",
                corpus.place(corpus.text.offsets[sentences[0]]),
            )
        elif scripts[name] and scripts[first] and scripts[name] != scripts[first]:
            yield Notice(
                f"{name} is mostly in the {scripts[name]} script and {first} in {scripts[first]}, so little that is "
                "learnt from one applies to the other. Transliterate one of them.",
                corpus.place(0),
            )


def _foreign_files(corpus: Corpus, scripts: Sequence[str]) -> list[str]:
    """The files in which most words are in none of these scripts."""
    if not scripts:
        return []
    native = regex.compile("|".join(rf"\p{{Script={script}}}" for script in scripts))
    letters = [hit[0] if (hit := _LETTER.search(word)) else "" for word in corpus.text.words]
    vote = {letter: -1 if native.match(letter) else 1 for letter in set(letters)} | {"": 0}
    votes = np.array([vote[letter] for letter in letters], dtype=np.int64)[corpus.text.word_ids]
    balance: Counter[str] = Counter()
    for file, total in zip(corpus.files, np.bincount(corpus.text.sentence_ids, votes).tolist(), strict=True):
        balance[file] += int(total)
    return [file for file, total in balance.items() if total > 0]
