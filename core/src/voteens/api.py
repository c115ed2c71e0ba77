"""What the commands do, as functions. None of them prints, and a user's mistake raises VoteensError.

Each imports its machinery when called, so that `import voteens` stays quick.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from voteens.base.backups import keeping_inputs
from voteens.base.errors import Notice, give_notices
from voteens.base.files import InputFile
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document
from voteens.corpus.labels import Task
from voteens.formats.reading import AnyPath, Readable
from voteens.interfaces.results import Run
from voteens.interfaces.source import ReadOptions
from voteens.models.model import Model
from voteens.plugins.registry import Registry
from voteens.running.listener import Listener


def run(
    experiment: AnyPath | Mapping[str, Any],
    output: AnyPath | None = None,
    *,
    overrides: Mapping[str, Any] | Sequence[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    cache: AnyPath | None = None,
    recognizers: Mapping[str, Any] | None = None,
    on_notice: Callable[[Notice], None] | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> Run:
    """Run an experiment file, or a mapping with the same keys, and write its folder, by default `runs/NAME`.

    `overrides` are as for `--set`, or map dotted keys to values. `on_progress` gets a stage, steps done and the total.
    `recognizers` are more members, by name: each a `Model`, or a function from a text to its entities.
    """
    from voteens.running.experimenting import run_experiment
    from voteens.work.cache import Cache, default_folder

    source = dict(experiment) if isinstance(experiment, Mapping) else Path(experiment)
    folder = Path("runs", getattr(source, "stem", "experiment")) if output is None else Path(output)
    store = Cache(default_folder() if cache is None else Path(cache))
    listener = Listener(on_notice, on_progress)
    with keeping_inputs(on_notice):
        return run_experiment(source, folder, overrides or (), jobs, scheduler, store, recognizers or {}, listener)


def rehearse(
    experiment: AnyPath | Mapping[str, Any], *, overrides: Mapping[str, Any] | Sequence[str] = ()
) -> tuple[dict[str, Any], Mapping[str, Corpus], str]:
    """Check an experiment, with no training. Gives its full settings, its splits and a hash of what decides a run."""
    from voteens.experiment.dataset import load_dataset
    from voteens.experiment.loading import load_experiment
    from voteens.work.fingerprint import code_digest, digest, plugins_digest

    loaded = load_experiment(dict(experiment) if isinstance(experiment, Mapping) else Path(experiment), overrides)
    data, code = load_dataset(loaded, Registry.discover()), {p.module: code_digest(p.module) for p in loaded.plugins()}
    return loaded.settings(), data.splits, digest(loaded.settings(), data, code, plugins_digest(loaded.components()))


def combine(
    gold: Readable | None,
    predictions: Sequence[AnyPath],
    output: AnyPath,
    *,
    align: Literal["characters", "tokens", "position"] = "characters",
    options: ReadOptions | None = None,
    optimizer: str = "lbfgs",
    seed: int = 0,
    map: Mapping[str, str] | Sequence[str] = (),
    text: Readable | None = None,
    nested: bool = False,
    narrow: Sequence[str] = (),
    general: Sequence[str] = (),
    on_notice: Callable[[Notice], None] | None = None,
    on_progress: Callable[[str, int, int], None] | None = None,
) -> Run:
    """Learn a vote over other taggers' output files, score it by cross-validation, and write a run folder.

    With no `gold`, trust is estimated and nothing is scored. A file may be given as `NAME=FILE`, and a single
    export may hold all the annotators. `map` renames types, as in `compare`. `text` is the text that was tagged,
    for outputs that have only offsets. `nested` keeps inner entities. `narrow` names the outputs whose silence is
    no vote against an entity, and `general` those whose silence is.
    """
    from voteens.formats.outputs import name_outputs
    from voteens.running.combining import VOTE_NAME, CombineJob

    paths, options = name_outputs(predictions, [VOTE_NAME]), options or ReadOptions()
    listener = Listener(on_notice, on_progress)
    kinds = {"narrow": narrow, "general": general}
    job = CombineJob(options.task, align, map, optimizer, seed, Registry.discover(), listener, nested, kinds)
    with keeping_inputs(on_notice):
        return job.run_on_files(gold, paths, text, options, Path(output))


def learn_vote(
    gold: Readable | None,
    outputs: Mapping[str, Readable],
    *,
    task: Task = "entities",
    optimizer: str = "lbfgs",
    seed: int = 0,
    map: Mapping[str, str] | Sequence[str] = (),
    nested: bool = False,
    narrow: Sequence[str] = (),
    general: Sequence[str] = (),
) -> Model:
    """Learn a vote, as `combine` does, from lists of labels by sentence, documents, corpora or files.

    Apply the result with `Model.vote` or `Model.vote_documents`.
    """
    from voteens.models.engine import Engine
    from voteens.running.combining import CombineJob

    listener, kinds = Listener(), {"narrow": narrow, "general": general}
    job = CombineJob(task, "characters", map, optimizer, seed, Registry.discover(), listener, nested, kinds)
    contents = job.learn(gold, outputs)
    give_notices(listener.notices, None)
    return Model(Engine(contents, {}, job.registry))


def load(path: AnyPath | InputFile, *, recognizers: Mapping[str, Any] | None = None) -> Model:
    """Load a `model.voteens` file, the one in a run folder, or an `InputFile`. No code in it is run.

    `recognizers` are those that its run was given from Python.
    """
    from voteens.models.engine import Engine

    return Model(Engine.load(path if isinstance(path, InputFile) else Path(path), recognizers).warmed())


def open_run(folder: AnyPath) -> Run:
    """Read back the results and predictions in a run folder."""
    from voteens.running.folder import read_run

    return read_run(Path(folder))


def recipe() -> dict[str, Any]:
    """The experiment that `voteens init` writes from the installed plugins, as a table without its `data`."""
    import tomllib

    from voteens.experiment import recipe as recommended

    text, _ = recommended.recipe({}, Registry.discover())
    return {key: value for key, value in tomllib.loads(text).items() if key != "data"}


def write_corpus(corpus: Corpus | Iterable[Document], output: AnyPath, format: str, *, task: Task = "entities") -> None:
    """Write a corpus or documents in a named format. The file appears only once it is whole."""
    from voteens.formats.destination import Destination

    Destination.open(format, Path(output), Registry.discover(), task=task).write(corpus)
