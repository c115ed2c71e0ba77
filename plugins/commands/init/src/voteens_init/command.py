"""`voteens init`."""

import os
import re
import shlex
import sys
import tomllib
from pathlib import Path
from typing import Any

import attrs

from voteens import (
    Console,
    Nesting,
    ReadOptions,
    Registry,
    Task,
    TypeMap,
    VoteensError,
    find_files,
    nearest_hint,
    read_corpus,
    write_output,
)

_SHARE = re.compile(r"0|0?\.[0-9]+")


@attrs.frozen
class Init:
    """Write the recommended experiment for your data."""

    experiment: str = attrs.field(metadata={"metavar": "EXPERIMENT", "help": "The file to write, such as ner.toml."})
    train: list[str] = attrs.field(
        kw_only=True, metadata={"metavar": "PATH", "help": "A file, a folder or a glob. Repeat it for more."}
    )
    dev: list[str] | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"metavar": "PATH", "help": "Files to tune on, or a share of train. Default: 0.1."},
    )
    test: list[str] | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "PATH", "help": "Files to score on. Default: none."}
    )
    language: str | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "NAME", "help": "A language plugin, such as hindi."}
    )
    tagset: str | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "NAME", "help": "A tagset of the language to map to."}
    )
    task: Task = attrs.field(
        default="entities", kw_only=True, metadata={"help": "With tokens, each token has a label."}
    )
    encoding: str = attrs.field(
        default="utf-8", kw_only=True, metadata={"metavar": "NAME", "help": "The files' encoding, such as cp1252."}
    )
    drop_serial_numbers: bool = attrs.field(
        default=False, kw_only=True, metadata={"help": "Drop a running number that opens each sentence."}
    )
    encoder: str | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"metavar": "[NAME]", "help": "Add a member built on this pretrained model, or on XLM-R."},
    )
    recognizer: list[str] | None = attrs.field(
        default=None,
        kw_only=True,
        metadata={"metavar": "PLUGIN:MODEL", "help": "Add a ready-made tagger, as in hf:dslim/bert-base-NER."},
    )
    related: list[str] | None = attrs.field(
        default=None, kw_only=True, metadata={"metavar": "PATH", "help": "Another corpus to learn from."}
    )
    force: bool = attrs.field(default=False, kw_only=True, metadata={"help": "Replace EXPERIMENT if it exists."})

    @staticmethod
    def recommended() -> dict[str, Any]:
        """What `voteens.recipe()` gives."""
        from voteens_init.recipe import recipe

        text, _ = recipe({}, Registry.discover())
        return {key: value for key, value in tomllib.loads(text).items() if key != "data"}

    def run(self, console: Console) -> None:
        from voteens_init.recipe import recipe

        experiment, encoder = Path(self.experiment), self.encoder
        if os.path.lexists(experiment) and not self.force:
            raise VoteensError(f"{experiment}: this exists already. Name another file, or add --force to replace it.")
        registry = Registry.discover()
        data: dict[str, Any] = {
            "task": self.task,
            "encoding": self.encoding,
            "drop_serial_numbers": self.drop_serial_numbers,
        }
        data |= _language_keys(self.language, self.tagset, registry)
        paths = {"train": self.train, "dev": self.dev or [], "test": self.test or [], "related": self.related or []}
        data |= _path_keys(paths, experiment)
        data["nested"], has_documents = (
            _look_at(self.train, data, registry) if self.task == "entities" else (False, False)
        )
        if encoder and os.path.lexists(encoder):
            encoder = str(Path(encoder).resolve())
        if self.recognizer:
            # Such corpora are small, and the folds tune on all of one anyway.
            data.setdefault("dev", 0.0)
        text, notices = recipe(data, registry, encoder, self.recognizer or (), has_documents)
        try:
            content = text.encode()
            experiment.parent.mkdir(parents=True, exist_ok=True)
        except UnicodeError:
            raise VoteensError(
                "a path is not valid Unicode, so an experiment file cannot hold it. Rename it."
            ) from None
        except OSError as error:
            raise VoteensError(f"{experiment.parent}: cannot make this folder: {error.strerror}.") from None
        write_output(experiment, content)
        for notice in (*registry.notices(), *notices):
            console.warn(notice)
        console.say(f"Wrote {experiment}. Next:\n\n  voteens run {_quoted(str(experiment))}")


def _look_at(train: list[str], data: dict[str, Any], registry: Registry) -> tuple[bool, bool]:
    """Whether the training data nests, and whether it is documents."""
    try:
        corpus = read_corpus(find_files(Path(), train), ReadOptions(encoding=data["encoding"]), registry)
    except VoteensError:  # It may need keys that the user has yet to add. `run` says so, and then whether it nests.
        return False, False
    tagset = registry.language(data["language"]).tagsets[data["tagset"]] if "tagset" in data else None
    are_documents = corpus.raw and (corpus.has_lines or corpus.text.sentence_count >= 2 * len(corpus.raw.documents))
    return Nesting.is_worthwhile(TypeMap(tagset=tagset).rename(corpus.entities)), bool(are_documents)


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
