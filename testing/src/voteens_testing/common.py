"""What the checks of several kinds of plugin share."""

import os
import pickle
import reprlib
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import attrs
import numpy as np
from joblib.externals.loky import ProcessPoolExecutor

from voteens.base.archive import pack, unpack
from voteens.base.arrays import State
from voteens.base.files import InputFile
from voteens.corpus.spans import Spans
from voteens.corpus.text import Text
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.combiner import Combiner
from voteens.interfaces.encoding import Encoding

T = TypeVar("T")

_IDLE_SECONDS = 20


def describes_itself(plugin: object) -> None:
    kind = type(plugin)
    assert attrs.has(kind), "pass an instance of an attrs class, whose fields are the plugin's parameters"
    assert kind.__doc__, "the class needs a docstring: `voteens plugins` prints its first line"
    hints = get_type_hints(kind)
    untyped = [field.name for field in attrs.fields(kind) if field.init and field.name not in hints]
    assert not untyped, f"experiment files are validated by type, and these parameters have none: {untyped}"


def in_worker(function: Callable[[Any], T], plugin: object) -> T:
    """Call it in another process, in which strings hash differently."""
    try:
        return cast(T, _worker(tuple(sys.path), Path.cwd()).submit(function, plugin).result())
    except BrokenExecutor as error:
        _worker.cache_clear()
        raise AssertionError("the worker process died, or could not import the plugin's class") from error


@lru_cache(maxsize=1)
def _worker(import_path: tuple[str, ...], folder: Path) -> Any:
    """Checks share a process, as a run's tasks do, for as long as what it inherited is still true."""
    hash_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    return ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env={"PYTHONHASHSEED": hash_seed})


def saved_and_read(state: State) -> State:
    try:
        return unpack(pack(state))
    except TypeError as error:
        raise AssertionError(f"the state cannot be saved: {error}") from None


def as_in_a_model(plugin: T) -> T:
    """A new instance with the same parameters, except that files have their names alone."""

    def emptied(value: Any) -> Any:
        if isinstance(value, InputFile):
            return InputFile(value.name)
        if isinstance(value, dict):
            return {key: emptied(each) for key, each in value.items()}
        return tuple(map(emptied, value)) if isinstance(value, tuple) else value

    fields = [field for field in attrs.fields(cast(Any, type(plugin))) if field.init]
    return type(plugin)(**{field.alias: emptied(getattr(plugin, field.name)) for field in fields})


@contextmanager
def unchanged(**inputs: object) -> Iterator[None]:
    """Fail if the block changes any of these values, which are named for the message."""
    before = {name: pickle.dumps(value) for name, value in inputs.items()}
    yield
    changed = [name for name, value in inputs.items() if pickle.dumps(value) != before[name]]
    assert not changed, f"it changed its input, which others share: {', '.join(changed)}"


def parts_of(text: Text) -> tuple[object, ...]:
    """All of a text that could be changed in place."""
    return text.offsets, text.documents, text.columns, text.word_ids, text.sentence_ids


def brief(value: object) -> str:
    return f"the {type(value).__name__} {reprlib.repr(value)}"


def is_pair(value: Any) -> bool:
    return isinstance(value, tuple | list | np.ndarray) and len(value) == 2


def well_formed_rule(rule: VoteRule, ballots: Ballots) -> VoteRule:
    assert isinstance(rule, VoteRule), f"expected a voteens.VoteRule, not {brief(rule)}"
    assert set(rule.members) <= set(range(len(ballots.members))), "rule.members must be places in ballots.members"
    assert np.shape(rule.weights) == (len(rule.members), len(rule.classes)), "weights must be [members, classes]"
    return rule


def checked_vote(voter: Combiner | Encoding, rule: VoteRule, ballots: Ballots) -> Spans:
    voted = voter.vote(rule, ballots.of_members(rule.members))
    assert_well_formed(voted, ballots)
    assert not voted.nests, "two entities overlap"
    assert np.isfinite(voted.scores).all(), "scores must be finite"
    return voted


def assert_well_formed(spans: Spans, text: Text | Ballots) -> None:
    assert isinstance(spans, Spans), (
        f"entities must be voteens.Spans, not {brief(spans)}. Spans.from_triples makes them from (type, start, end)"
    )
    assert list(spans) == list(spans.in_order()), "entities must be ordered by start, and outer before inner"
    assert ((spans.starts >= 0) & (spans.starts < spans.ends) & (spans.ends <= text.offsets[-1])).all(), (
        "an entity is empty or lies outside the text"
    )
    assert (spans.ends <= text.offsets[np.searchsorted(text.offsets, spans.starts, side="right")]).all(), (
        "an entity crosses the end of a sentence"
    )
