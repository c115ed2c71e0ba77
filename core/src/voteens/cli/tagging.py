"""How `tag`, and a plugin's command that is like it, take a model through their input."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from voteens.base.errors import VoteensError
from voteens.cli.terminal import tell
from voteens.models.model import Model
from voteens.plugins.bundled import BUNDLED
from voteens.work.fingerprint import digest, source_digest
from voteens.work.jobs import serialise


@contextmanager
def tagging(
    model: Model, function: Callable[..., Any], output: Path | None, jobs: int | None, scheduler: str | None
) -> Iterator[Callable[..., Iterator[Any]]]:
    """See `Console.tagging`."""
    engine, task = model._engine, partial(function, model)
    if not (feeders := list(engine.registry.of_kind("feeder").values())):
        if jobs is not None or scheduler is not None:
            raise VoteensError(engine.registry.why_missing("feeder", *BUNDLED["feeder"]))
        yield lambda *given: chain.from_iterable(map(task, engine.batches(*given)))
        return
    needs = {getattr(function, "func", function).__module__: "this command", **engine.modules}
    outside = [each.spec.plugin.value.fingerprint() for each in engine.contents.recognizers if each.spec.plugin]
    code = {source_digest(module.partition(".")[0]) for module in ("voteens", *needs)}
    fingerprint = digest(Path(engine.origin).read_bytes(), outside, serialise(function), code)
    with feeders[0].value(output, jobs, scheduler).open(task, fingerprint, needs, tell) as feed:
        yield lambda *given: feed(engine.batches(*given))
