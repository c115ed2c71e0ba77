"""Asking a recognizer only for what it has not answered before, in a run or when a model tags."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import attrs

from voteens.base.errors import VoteensError
from voteens.corpus.documents import Document
from voteens.models.recognizers import Recognize, ask
from voteens.plugins.component import Component
from voteens.work.answers import AnswerStore
from voteens.work.cache import Cache
from voteens.work.fingerprint import digest

_SILENCES_TOLERATED = 20


def is_costly(plugin: Component[Any] | None) -> bool:
    return plugin is not None and hasattr(plugin.value, "announce")


def answers_file(plugin: Component[Any], fingerprint: str, cache: Cache) -> Path:
    """No code is in its key: an upgrade of voteens must not cost the answers."""
    params = plugin.value.answer_params() if hasattr(plugin.value, "answer_params") else attrs.asdict(plugin.value)
    return cache.answers_file(digest(plugin.name, params, fingerprint))


def answers_for(name: str, recognize: Recognize, texts: Sequence[str], file: Path | None) -> list[Document]:
    """In order. Those in `file` are not asked for, and the others are added to it as they come."""
    if file is None:
        return list(ask(name, recognize, texts))
    with closing(AnswerStore(file)) as store:
        timed = store.get(texts)
        new = [text for text in dict.fromkeys(texts) if text not in timed]
        timed |= {each[0].text: each for each in ask_and_keep(name, recognize, new, store, may_give_up=not timed)}
    return [timed[text][0] for text in texts]


def ask_and_keep(
    name: str, recognize: Recognize, texts: Sequence[str], store: AnswerStore, *, may_give_up: bool
) -> Iterator[tuple[Document, float]]:
    """Each answer and its seconds, in any order. With `may_give_up`, it raises if a first sample all abstains."""
    texts = [*texts]
    if may_give_up:  # The sample is spread out, as texts that are refused tend to be neighbours.
        texts = [*dict.fromkeys(texts[:: max(len(texts) // _SILENCES_TOLERATED, 1)] + texts)]
    started = time.perf_counter()
    for count, answer in enumerate(ask(name, recognize, texts), 1):
        seconds = time.perf_counter() - started
        if not answer.abstains:
            store.put(answer, seconds)
            may_give_up &= not answer.text.strip()
        elif may_give_up and count >= _SILENCES_TOLERATED:
            raise VoteensError(f"{name} gave no usable answer for any of {count} texts. Check its model and params.")
        yield answer, seconds
        started = time.perf_counter()
