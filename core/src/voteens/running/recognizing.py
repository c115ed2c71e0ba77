"""From an experiment's recognizers to its members. Each is asked once for each text, whatever the folds."""

from collections.abc import Iterator, Mapping, Sequence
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
from voteens.running.members import Member, Members
from voteens.voting.member_types import MemberTypes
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
    types = _gold_types(dataset)
    for spec in specs:
        for new in (new for new in spec.map.values() if new not in (*types, *spec.kept_types, OUTSIDE)):
            faults.append(
                f"{spec.name}: its map names '{new}', which is no type of the data. {nearest_hint(new, types)}"
            )
        try:
            found.append(SavedRecognizer(spec, spec.plugin.value.fingerprint() if spec.plugin else ""))
            known = spec.declared_types() if spec.keep else None
            for name in (name for name in spec.kept_types if known and name not in known):
                faults.append(
                    f"{spec.name}: its keep names '{name}', which it never gives. {nearest_hint(name, known or ())}"
                )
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
    # A type that is kept stands for itself alone. If the data lacks it, no vote hears of it.
    types = _gold_types(dataset)
    renames = {name: name for name in spec.kept_types} | dict(spec.map)
    type_map = TypeMap({old: new if new in types else OUTSIDE for old, new in renames.items()})
    return Member(MemberOrigin(spec.name), spec.settings(), answers, type_map, recognizer, tokens_a_second=speed)


def type_notices(members: Members, learned: Sequence[MemberTypes]) -> Iterator[Notice]:
    """A recognizer's types that will not reach the answer, and those in its `keep` that may be misspelt."""
    for member, types in zip(members.listed, learned, strict=True):
        if not (isinstance(member.saved, SavedRecognizer) and members.label_set.has_outside):
            continue
        spec = member.saved.spec
        tuning = (answer.entities for split, answer in member.answers.items() if split != "test")
        given = spec.declared_types() or {spec.map.get(name, name) for each in tuning for name in each.type_counts()}
        if unseen := [name for name in spec.kept_types if name not in given]:
            yield Notice(f"{spec.name} gave no {', '.join(unseen)} in this data. Check the spelling in its keep.")
        strange = given - {*members.label_set.types, *spec.kept_types, OUTSIDE}
        if dropped := sorted(name for name in strange if types.learned.new_type(name) == OUTSIDE):
            yield Notice(
                f"nothing in the data's labels matches {spec.name}'s {', '.join(dropped)}, so the model leaves them "
                f'out. To have a type with no vote, add keep = ["{dropped[0]}"] to that recognizer.'
            )


def _gold_types(dataset: Dataset) -> set[str]:
    return {name for split, corpus in dataset.splits.items() if split != "test" for name in corpus.entities.types}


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
    """The answers kept under an earlier key: first those with entities, then those without, which may hide failures."""
    if not (plugin := recognizer.spec.plugin) or not hasattr(plugin.value, "former_params"):
        return []
    key = digest(plugin.name, plugin.value.former_params(), recognizer.fingerprint.partition("; ")[0])
    with closing(AnswerStore(path if (path := cache.answers_file(key)).exists() else None)) as store:
        kept = store.get(texts).items()
    return [{text: each for text, each in kept if bool(each[0].entities) == has_any} for has_any in (True, False)]


def _gist(answer: Document) -> set[tuple[str, int, int]] | None:
    return None if answer.abstains else {(each.type, each.start, each.end) for each in answer.entities}
