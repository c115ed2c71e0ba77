"""Find a pretrained model's files, and know them again. Nothing here imports torch."""

import hashlib
import importlib.util
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import attrs

from voteens import State, VoteensError

OUTSIDE = "O"
WEIGHTS = "model*.safetensors"
# Settings, vocabularies and plain tensors. Code and pickles are neither fetched nor read.
_PATTERNS = (WEIGHTS, "*.json", "*.txt", "*.model", "*.codes")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
_SHARD = re.compile(r"model.*-of-(\d+)\.safetensors")
_PREFIXED = re.compile("([BIESLU])[-_](.+)")
_AS_BIOES = {"L": "E", "U": "S"}
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


@attrs.frozen
class Checkpoint:
    """A pretrained model on this machine."""

    name: str
    """Its name on the hub, or the full path of its folder."""
    folder: Path
    revision: str
    """The hub's commit, or a digest of the folder's content."""

    def settings(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / "config.json").read_bytes()))
        except (OSError, TypeError, ValueError) as error:
            raise VoteensError(f"{self.folder / 'config.json'}: cannot read it: {gist(error)}") from None

    def labels(self) -> list[str]:
        """A token-classification model's own, in the order of its outputs."""
        names = self.settings().get("id2label") or {}
        try:
            labels = [str(names[number]) for number in sorted(names, key=int)]
        except (LookupError, TypeError, ValueError):
            labels = []
        if not set(labels) - {OUTSIDE}:
            raise VoteensError(f"'{self.name}' does not name its labels. Set id2label in its config.json.")
        return labels

    def has_vocabulary(self) -> bool:
        return any(file.is_file() for pattern in _VOCABULARIES for file in self.folder.glob(pattern))

    def lacks_tokenizer(self) -> VoteensError:
        if self.name == str(self.folder):
            return VoteensError(f"'{self.name}' has no tokenizer. Save it there with tokenizer.save_pretrained().")
        return VoteensError(
            f"'{self.name}' has no tokenizer on this machine, and the Hugging Face hub supplied none. Check the "
            "network, or give a folder that holds both the model and its tokenizer."
        )

    def save(self) -> State:
        return {"name": self.name, "revision": self.revision}


def find_checkpoint(name: str, revision: str | None = None) -> Checkpoint:
    """The model in the folder `name`, or else the hub's model of that name, which is downloaded once."""
    if missing := [package for package in ("torch", "transformers") if not importlib.util.find_spec(package)]:
        raise VoteensError(
            f"The model '{name}' needs {' and '.join(missing)}, from the optional extra 'transformer'. "
            "In the voteens folder, run: pip install '.[transformer]'"
        )
    try:
        folder = Path(name).expanduser().resolve()
        if folder.is_dir():
            _check_files(name, folder)
            files = sorted({file for pattern in _PATTERNS for file in folder.glob(pattern) if file.is_file()})
            return Checkpoint(str(folder), folder, _digest(tuple(_stamps(files))))
    except (OSError, RuntimeError, ValueError) as error:
        raise VoteensError(f"Cannot read the model '{name}': {gist(error)}") from None
    if not _HUB_NAME.fullmatch(name):
        raise VoteensError(
            f"There is no model folder '{name}' (looked for {folder}). Give a folder, or a name on the Hugging Face "
            "hub such as FacebookAI/xlm-roberta-base."
        )
    folder = _download(name, revision)
    _check_files(name, folder)
    return Checkpoint(name, folder, folder.name)


def restore_checkpoint(state: State, name_as_typed: str) -> Checkpoint:
    """The very model that a tagger was trained with. A folder that has moved is looked for as it was typed."""
    name, revision = str(state["name"]), str(state["revision"])
    if not re.fullmatch("[0-9a-f]{40,64}", revision):
        raise ValueError("the pretrained model's revision is not a digest")
    found = find_checkpoint(name if Path(name).is_dir() else name_as_typed, revision)
    if found.revision != revision:
        raise VoteensError(
            f"The model in {found.folder} is not the one that this tagger was trained with. "
            "Put the original back, or run the experiment again."
        )
    return found


def as_bioes(label: str) -> str:
    """A model's label, whatever its scheme. A type with no prefix is `I-`, so that a run of it is one entity."""
    if found := _PREFIXED.fullmatch(label):
        return f"{_AS_BIOES.get(found[1], found[1])}-{found[2]}"
    return label if label == OUTSIDE else f"I-{label}"


def gist(error: Exception) -> str:
    """The first line of a library's message."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    def snapshot(*, offline: bool) -> Path:
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=list(_PATTERNS), ignore_patterns="*/*", local_files_only=offline
            )
        )

    # The copy at hand comes first, so that workers and saved models need no network and agree on the revision.
    with suppress(OSError, ValueError):
        folder = snapshot(offline=True)
        if _looks_whole(Checkpoint(name, folder, folder.name)):
            return folder
        # Other programs fetch only the files that they need. The rest must be of the same commit as the weights.
        if any(folder.glob(WEIGHTS)):
            revision = folder.name
    try:
        # As transformers does, the commit is learned from a file: a mirror's listing may name one that it lacks.
        revision = revision or Path(hf_hub_download(name, "config.json")).parent.name
        return snapshot(offline=False)
    except Exception as error:  # Its type depends on the HTTP library that this version of the client uses.
        raise VoteensError(
            f"Cannot get the model '{name}': there is no such folder, and the Hugging Face hub did not supply it. "
            f"Check the name and the network, or give the folder of a downloaded copy. ({gist(error)})"
        ) from None


def _looks_whole(copy: Checkpoint) -> bool:
    """If not, the hub is asked for the rest. Without a network, its client gives back the copy as it is."""
    has_settings = all((copy.folder / name).is_file() for name in ("config.json", "tokenizer_config.json"))
    return has_settings and copy.has_vocabulary() and any(copy.folder.glob(WEIGHTS)) and not _lacks_shards(copy.folder)


def _lacks_shards(folder: Path) -> bool:
    totals = [int(found[1]) for file in folder.glob(WEIGHTS) if (found := _SHARD.fullmatch(file.name))]
    return len(totals) < max(totals, default=0) and not (folder / "model.safetensors").is_file()


def _check_files(name: str, folder: Path) -> None:
    if not (folder / "config.json").is_file():
        raise VoteensError(f"'{name}' has no config.json. Give a model that was written by save_pretrained().")
    if not any(file.is_file() for file in folder.glob(WEIGHTS)):
        raise VoteensError(
            f"'{name}' has no model.safetensors. Pickled weights such as pytorch_model.bin can run code and are never "
            "loaded: convert them to safetensors, or choose another model."
        )
    if _lacks_shards(folder):
        raise VoteensError(f"'{name}' has only some of the files of its weights. Get the model again.")


def _stamps(files: Iterable[Path]) -> Iterable[tuple[Path, int, int]]:
    return ((file, file.stat().st_size, file.stat().st_ctime_ns) for file in files)


@cache
def _digest(stamps: tuple[tuple[Path, int, int], ...]) -> str:
    """A digest of the files' names and content. Their sizes and times only tell when to read them again."""
    whole = hashlib.sha256()
    for path, _, _ in stamps:
        with path.open("rb") as file:
            whole.update(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
