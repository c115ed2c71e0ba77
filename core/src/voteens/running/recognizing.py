"""From an experiment's recognizers to its members. Each is asked once for each text, whatever the folds."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, cast

import attrs

from voteens.base.errors import Notice, VoteensError, nearest_hint
from voteens.corpus.documents import Document
from voteens.corpus.raw_text import RawText
from voteens.corpus.spans import OUTSIDE
from voteens.corpus.type_map import TypeMap
from voteens.experiment.dataset import Dataset
from voteens.experiment.recognizers import RecognizerSpec
from voteens.models.recognizers import SavedRecognizer, ask, check_given, open_recognizer, over_tokens
from voteens.models.system import MemberOrigin
from voteens.running.listener import Listener
from voteens.running.members import Member
from voteens.work.answers import AnswerStore
from voteens.work.cache import Cache
from voteens.work.fingerprint import digest


def find_recognizers(
    specs: Sequence[RecognizerSpec], dataset: Dataset, from_python: Mapping[str, Any]
) -> list[SavedRecognizer]:
    """Before any long work: one error names every pipeline, model or server that is missing."""
    check_given(specs, from_python, "run")
    found, faults = [], []
    types = {name for split, corpus in dataset.splits.items() if split != "test" for name in corpus.entities.types}
    for spec in specs:
        for new in (new for new in spec.map.values() if new not in (*types, OUTSIDE)):
            faults.append(
                f"{spec.name}: its map names '{new}', which is no type of the data. {nearest_hint(new, types)}"
            )
        try:
            found.append(SavedRecognizer(spec, spec.plugin.value.fingerprint() if spec.plugin else ""))
        except VoteensError as error:
            faults.append(f"{spec.name}: {error}")
    if faults:
        raise VoteensError("\n".join(faults))
    return found


def recognize(
    recognizer: SavedRecognizer, dataset: Dataset, from_python: Mapping[str, Any], cache: Cache, listener: Listener
) -> Member:
    spec, splits = recognizer.spec, dataset.splits
    raws = {name: each.raw or RawText.joining(each.text, each.files, each.lines) for name, each in splits.items()}
    texts = list(dict.fromkeys(document.text for raw in raws.values() for document in raw.documents))
    timed = _timed_answers(recognizer, texts, from_python, cache, listener)
    if silent := sum(answer.abstains for answer, _ in timed.values()):
        message = f"{spec.name} gave no usable answer for {silent:,} of {len(texts):,} texts, and abstains on them."
        listener.notify([Notice(f"{message} The next run asks for those again.")])
    answers = {
        name: over_tokens(
            [timed[each.text][0] for each in raw.documents], raw, splits[name].text, exactly=bool(splits[name].raw)
        )
        for name, raw in raws.items()
    }
    seconds = sum(timed[document.text][1] for raw in raws.values() for document in raw.documents)
    speed = sum(len(corpus.text) for corpus in splits.values()) / max(seconds, 1e-6)
    return Member(
        MemberOrigin(spec.name), spec.settings(), answers, TypeMap(spec.map), recognizer, tokens_a_second=speed
    )


def _timed_answers(
    recognizer: SavedRecognizer, texts: Sequence[str], from_python: Mapping[str, Any], cache: Cache, listener: Listener
) -> dict[str, tuple[Document, float]]:
    spec, plugin = recognizer.spec, recognizer.spec.plugin
    if plugin is None:  # Nothing says whether a function is the one that an earlier run was given.
        return _ask_for(texts, spec, from_python, None, listener)
    # No code is in the key: an upgrade of voteens must not cost the answers.
    settings = attrs.asdict(cast(Any, plugin.value))
    with closing(AnswerStore(cache.answers_file(digest(plugin.name, settings, recognizer.fingerprint)))) as store:
        timed = {text: kept for text in texts if (kept := store.get(text))}
        if new := [text for text in texts if text not in timed]:
            if hasattr(plugin.value, "announce"):
                listener.notify([Notice(f"{spec.name}: {plugin.value.announce(len(new))}")])
            timed |= _ask_for(new, spec, from_python, store, listener)
    if store.failed:
        listener.notify(
            [Notice(f"the cache cannot be written, so later runs will ask {spec.name} again.", str(cache.folder))]
        )
    return timed


def _ask_for(
    texts: Sequence[str],
    spec: RecognizerSpec,
    from_python: Mapping[str, Any],
    store: AnswerStore | None,
    listener: Listener,
) -> dict[str, tuple[Document, float]]:
    timed, stage = {}, f"Running {spec.name}"
    listener.progress(stage, 0, len(texts))
    function = open_recognizer(spec, from_python)
    started = time.perf_counter()
    for answer in ask(spec.name, function, texts):
        timed[answer.text] = answer, time.perf_counter() - started
        if store and not answer.abstains:
            store.put(*timed[answer.text])
        listener.progress(stage, len(timed), len(texts))
        started = time.perf_counter()
    return timed
