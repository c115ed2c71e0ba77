"""Loading a pipeline whose name may come from a stranger's model file.

`spacy.load` imports any package that it is given the name of, and so do a folder's `source` keys and callbacks.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from voteens import VoteensError
from voteens_spacy.pruning import OWN_FACTORIES

_REGISTRIES = {"@architectures", "@layers", "@misc", "@scorers", "@tokenizers", "@vectors"}
_RULES_VERSION = 2
"""Raise it when a change to this package changes what span rulers or attribute rulers give, so that caches miss."""


def version_of(model: str) -> str:
    if version := _installed_version(model):
        return f"{model} {version}"
    folder, digest = _checked_folder(model), hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")):
        with _explained(model), path.open("rb") as file:
            digest.update(path.relative_to(folder).as_posix().encode() + hashlib.file_digest(file, "sha256").digest())
    has_rules = re.search(rb"(span|attribute)_ruler", (folder / "config.cfg").read_bytes())
    return f"folder {digest.hexdigest()[:16]}{f'/{_RULES_VERSION}' if has_rules else ''}"


def method_of(model: str) -> dict[str, int]:
    """For the cache key. A folder's version has it already, where the folder has rules."""
    return {"rules": _RULES_VERSION} if _installed_version(model) else {}


def load_pipeline(model: str) -> Any:
    folder = None if _installed_version(model) else _checked_folder(model)
    from spacy import util

    with _explained(model):
        return util.load_model_from_path(folder) if folder else util.load_model_from_package(model)


def _installed_version(model: str) -> str | None:
    if not find_spec("spacy"):
        raise VoteensError('spaCy is not installed. In the voteens source folder, run: pip install ".[spacy]"')
    return _installed().get(model)


def _installed() -> dict[str, str]:
    """The pipelines that `spacy info` lists, without importing them."""
    return {point.name: point.dist.version for point in entry_points(group="spacy_models") if point.dist}


def _checked_folder(model: str) -> Path:
    with _explained(model):
        folder = Path(model).expanduser()
        if not all((folder / name).is_file() for name in ("config.cfg", "meta.json")):
            raise VoteensError(
                f"'{model}' is neither an installed spaCy pipeline nor a folder with config.cfg and meta.json. "
                f"Installed: {', '.join(sorted(_installed())) or 'none'}. "
                "To get one, run for example: python -m spacy download en_core_web_sm"
            )
        from spacy.util import load_config

        foreign = next(_foreign_settings(load_config(folder / "config.cfg", interpolate=True)), None)
    if foreign:
        raise VoteensError(
            f"{folder / 'config.cfg'}: {foreign} could run code that is not spaCy's own, which a folder may not do. "
            "If you trust the pipeline, install it (python -m spacy package) and give its name."
        )
    return folder


def _foreign_settings(config: Mapping[str, Any]) -> Iterator[str]:
    """Loading builds what these two sections describe. The others are for training."""
    if not re.fullmatch("[a-z]{2,3}", language := config["nlp"]["lang"]):
        yield f"lang = {language!r}"
    for component in config["components"].values():
        if "source" in component:
            yield f"source = {component['source']!r}"
        if component.get("factory") not in OWN_FACTORIES:
            yield f"factory = {component.get('factory')!r}"
    yield from _foreign_functions([config["nlp"], config["components"]])


def _foreign_functions(value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, name in value.items():
            if key.startswith("@") and not (key in _REGISTRIES and str(name).startswith(("spacy.", "spacy-legacy."))):
                yield f"{key} = {name!r}"
        value = list(value.values())
    for part in value if isinstance(value, list | tuple) else ():
        yield from _foreign_functions(part)


@contextmanager
def _explained(model: str) -> Iterator[None]:
    try:
        yield
    except VoteensError:
        raise
    except Exception as error:  # A damaged pipeline makes spaCy raise nearly anything.
        reason = " ".join(str(error).split())[:300]
        raise VoteensError(f"cannot load the spaCy pipeline '{model}': {type(error).__name__}: {reason}") from None
