"""From an experiment's recognizers to its members. Each is asked once for each text, whatever the folds."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

from voteens.base.errors import Notice, VoteensError, nearest_hint
from voteens.corpus.documents import Document
from voteens.corpus.raw_text import RawText
from voteens.corpus.spans import OUTSIDE
from voteens.corpus.type_map import TypeMap
from voteens.experiment.dataset import Dataset
from voteens.experiment.recognizers import RecognizerSpec
from voteens.models.kept_answers import answers_file, ask_and_keep, is_costly
from voteens.models.recognizers import SavedRecognizer, check_given, open_recognizer, over_tokens
from voteens.models.system import MemberOrigin
from voteens.running.listener import Listener
from voteens.running.members import Member
from voteens.work.answers import AnswerStore
from voteens.work.cache import Cache
from voteens.work.fingerprint import digest

_ANSWERS_CHECKED = 3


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
        if is_costly(spec.plugin) and silent == sum(bool(text.strip()) for text in texts):
            raise VoteensError(f"{spec.name} gave no usable answer for any text. Check its model and params.")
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
    # Nothing says whether a function is the one that an earlier run was given, so its answers are not kept.
    path = answers_file(plugin, recognizer.fingerprint, cache) if plugin else None
    with closing(AnswerStore(path)) as store:
        timed, stage = store.get(texts), f"Running {spec.name}"

        def ask_for(wanted: Sequence[str]) -> None:
            if not (new := [text for text in wanted if text not in timed]):
                return
            if plugin and hasattr(plugin.value, "announce"):
                listener.notify([Notice(f"{spec.name}: {plugin.value.announce(len(new))}")])
            listener.progress(stage, 0, len(new))
            function, may_give_up = open_recognizer(spec, from_python), is_costly(plugin) and not timed
            for done, each in enumerate(ask_and_keep(spec.name, function, new, store, may_give_up=may_give_up), 1):
                timed[each[0].text] = each
                listener.progress(stage, done, len(new))

        groups = _former_answers(recognizer, texts, cache)
        samples = [sorted(former, key=len, reverse=True)[:_ANSWERS_CHECKED] for former in groups]
        ask_for([text for sample in samples for text in sample])
        for former, sample in zip(groups, samples, strict=True):
            if any(_gist(timed[text][0]) != _gist(former[text][0]) for text in sample):
                break
            for text in former.keys() - timed.keys():
                timed[text] = former[text]
                store.put(*former[text])
        ask_for(texts)
    if store.failed:
        listener.notify(
            [Notice(f"the cache cannot be written, so later runs will ask {spec.name} again.", str(cache.folder))]
        )
    return timed


def _former_answers(
    recognizer: SavedRecognizer, texts: Sequence[str], cache: Cache
) -> list[dict[str, tuple[Document, float]]]:
    """Those under a key that said less: the ones with entities, and then those without, which may hide failures."""
    if not (plugin := recognizer.spec.plugin) or not hasattr(plugin.value, "former_params"):
        return []
    key = digest(plugin.name, plugin.value.former_params(), recognizer.fingerprint.partition("; ")[0])
    with closing(AnswerStore(path if (path := cache.answers_file(key)).exists() else None)) as store:
        kept = store.get(texts).items()
    return [{text: each for text, each in kept if bool(each[0].entities) == has_any} for has_any in (True, False)]


def _gist(answer: Document) -> set[tuple[str, int, int]] | None:
    return None if answer.abstains else {(each.type, each.start, each.end) for each in answer.entities}
