"""How the same words fared elsewhere in the text. Where a few people read each sentence, that is one more opinion."""

import hashlib

import numpy as np

from voteens import Floats, Ints, Spans, State, Text

_NO_PHRASE = 0


def learn_phrases(candidates: Spans, text: Text, chances: Floats, weights: Floats) -> State:
    """For each phrase that recurs, how often it is proposed, and how much of that is each type. Words are hashed."""
    hashes, phrase = np.unique(_hashes(candidates, text), return_inverse=True)
    _, firsts = np.unique(np.stack([candidates.starts, candidates.ends]), axis=1, return_index=True)
    uses = np.bincount(phrase[firsts], weights[firsts], len(hashes))
    shares = np.zeros((len(hashes), len(candidates.types)))
    np.add.at(shares, (phrase, candidates.type_ids), weights * chances)
    kept = (uses > 1) & (hashes != _NO_PHRASE)
    return {"hashes": hashes[kept], "uses": uses[kept].astype(np.float64), "shares": shares[kept] / uses[kept, None]}


def recall_phrases(phrases: State, candidates: Spans, text: Text) -> tuple[Floats, Floats]:
    """For each candidate, the share of its phrase's uses that have its type, and how sure that is, from 0 to 1."""
    hashes = _hashes(candidates, text)
    shares, sureness = np.zeros((2, len(candidates)))
    is_known = np.isin(hashes, phrases["hashes"])
    places = phrases["hashes"].searchsorted(hashes[is_known])
    shares[is_known] = phrases["shares"][places, candidates.type_ids[is_known]]
    sureness[is_known] = 1 - 1 / phrases["uses"][places]
    return shares, sureness


def _hashes(candidates: Spans, text: Text) -> Ints:
    """A short hash can be guessed, so a phrase that may be a number or a mail address gets none."""

    def hashed(phrase: str) -> int:
        if "@" in phrase or any(map(str.isdigit, phrase)):
            return _NO_PHRASE
        return int.from_bytes(hashlib.blake2b(phrase.encode(errors="surrogatepass"), digest_size=6).digest())

    phrases = [" ".join(text.tokens[start:end]).casefold() for _, start, end in candidates]
    hash_of = {phrase: hashed(phrase) for phrase in set(phrases)}
    return np.array([hash_of[phrase] for phrase in phrases], dtype=np.int64)
