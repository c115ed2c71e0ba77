"""`voteens init`."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from voteens.base.errors import VoteensError, nearest_hint
from voteens.base.files import write_output
from voteens.base.paths import find_files
from voteens.cli.terminal import say, warn
from voteens.corpus.type_map import TypeMap
from voteens.interfaces.source import ReadOptions
from voteens.plugins.reading_options import choice
from voteens.plugins.registry import Registry

_SHARE = re.compile(r"0|0?\.[0-9]+")


class InitCommand(TyperCommand):
    """Lets `--encoder` stand without a value, which typer has no setting for."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        following = [*args[1:], "--"]
        bare = [arg == "--encoder" and after.startswith("--") for arg, after in zip(args, following, strict=False)]
        return super().parse_args(ctx, ["--encoder=" if alone else arg for arg, alone in zip(args, bare, strict=True)])


def init(
    experiment: Annotated[Path, typer.Argument(metavar="EXPERIMENT", help="The file to write, such as ner.toml.")],
    train: Annotated[list[str], typer.Option(metavar="PATH", help="A file, a folder or a glob. Repeat it for more.")],
    dev: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Files to tune on, or a share of train. Default: 0.1.")
    ] = None,
    test: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Files to score on. Default: none.")] = None,
    language: Annotated[str | None, typer.Option(metavar="NAME", help="A language plugin, such as hindi.")] = None,
    tagset: Annotated[str | None, typer.Option(metavar="NAME", help="A tagset of the language to map to.")] = None,
    task: Annotated[
        str, typer.Option(metavar="entities|tokens", help="With tokens, each token has a label.")
    ] = "entities",
    encoding: Annotated[str, typer.Option(metavar="NAME", help="The files' encoding, such as cp1252.")] = "utf-8",
    drop_serial_numbers: Annotated[
        bool, typer.Option("--drop-serial-numbers", help="Drop a running number that opens each sentence.")
    ] = False,
    encoder: Annotated[
        str | None, typer.Option(metavar="[NAME]", help="Add a member built on this pretrained model, or on XLM-R.")
    ] = None,
    recognizers: Annotated[
        list[str] | None,
        typer.Option(
            "--recognizer", metavar="PLUGIN:MODEL", help="Add a ready-made tagger, as in hf:dslim/bert-base-NER."
        ),
    ] = None,
    related: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Another corpus to learn from.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace EXPERIMENT if it exists.")] = False,
) -> None:
    """Write the recommended experiment for your data."""
    from voteens.experiment.recipe import recipe

    if os.path.lexists(experiment) and not force:
        raise VoteensError(f"{experiment}: this exists already. Name another file, or add --force to replace it.")
    registry = Registry.discover()
    data: dict[str, Any] = {
        "task": choice("--task", task, ("entities", "tokens")),
        "encoding": encoding,
        "drop_serial_numbers": drop_serial_numbers,
    }
    data |= _language_keys(language, tagset, registry)
    data |= _path_keys({"train": train, "dev": dev or [], "test": test or [], "related": related or []}, experiment)
    data["nested"], has_documents = _look_at(train, data, registry) if task == "entities" else (False, False)
    if encoder and os.path.lexists(encoder):
        encoder = str(Path(encoder).resolve())
    if recognizers:
        # Such corpora are small, and the folds tune on all of one anyway.
        data.setdefault("dev", 0.0)
    text, notices = recipe(data, registry, encoder, recognizers or (), has_documents)
    try:
        content = text.encode()
        experiment.parent.mkdir(parents=True, exist_ok=True)
    except UnicodeError:
        raise VoteensError("a path is not valid Unicode, so an experiment file cannot hold it. Rename it.") from None
    except OSError as error:
        raise VoteensError(f"{experiment.parent}: cannot make this folder: {error.strerror}.") from None
    write_output(experiment, content)
    warn([*registry.notices(), *notices])
    say(f"Wrote {experiment}. Next:\n\n  voteens run {_quoted(str(experiment))}")


def _look_at(train: list[str], data: dict[str, Any], registry: Registry) -> tuple[bool, bool]:
    """Whether the training data nests, and whether it is documents."""
    from voteens.corpus.nesting import is_worth_nesting
    from voteens.formats.reading import read_corpus

    try:
        corpus = read_corpus(find_files(Path(), train), ReadOptions(encoding=data["encoding"]), registry)
    except VoteensError:  # It may need keys that the user has yet to add. `run` says so, and then whether it nests.
        return False, False
    tagset = registry.language(data["language"]).tagsets[data["tagset"]] if "tagset" in data else None
    are_documents = corpus.raw and (corpus.has_lines or corpus.text.sentence_count >= 2 * len(corpus.raw.documents))
    return is_worth_nesting(TypeMap(tagset=tagset).rename(corpus.entities)), bool(are_documents)


def _language_keys(language: str | None, tagset: str | None, registry: Registry) -> dict[str, str]:
    if not language:
        if tagset:
            raise VoteensError(
                "a tagset comes from a language. Add --language, or leave out --tagset to keep your types."
            )
        return {}
    tagsets = registry.language(language := language.lower()).tagsets
    if tagset and tagset not in tagsets:
        raise VoteensError(f"{language} has no tagset '{tagset}'. {nearest_hint(tagset, tagsets)}")
    return {"language": language} | ({"tagset": tagset} if tagset else {})


def _path_keys(splits: dict[str, list[str]], experiment: Path) -> dict[str, Any]:
    """Paths stay as they were typed, and `root` leads from the experiment file to where that was."""
    keys: dict[str, Any] = {}
    for split, typed in splits.items():
        is_share = len(typed) == 1 and _SHARE.fullmatch(typed[0]) and not os.path.lexists(typed[0])
        if is_share and split in ("dev", "test"):
            keys[split] = float(typed[0])
        elif typed:
            if experiment.resolve() in (file.resolve() for file in find_files(Path(), typed)):
                raise VoteensError(f"{experiment}: this is one of the {split} files. Name another file to write.")
            keys[split] = typed[0] if len(typed) == 1 and split != "related" else typed
            if not all(Path(path).is_absolute() for path in typed):
                keys["root"] = _way_here(experiment.parent.resolve())
    return keys


def _way_here(folder: Path) -> str:
    try:
        return Path(os.path.relpath(Path.cwd(), folder)).as_posix()
    except ValueError:  # No relative path leads to another drive.
        return Path.cwd().as_posix()


def _quoted(path: str) -> str:
    if sys.platform == "win32":
        return path if re.fullmatch(r"[\w.:/\\-]+", path) else f'"{path}"'
    return shlex.quote(path)
