"""Which format a file is in, when the user has not said. Each format recognises its own content."""

from typing import Any

from voteens.formats.column_names import TEXT_KEYS, TOKEN_NAMES, plain_name
from voteens.interfaces.source import Source
from voteens.plugins.bundled import BUNDLED
from voteens.plugins.registry import Registry

_MOST_NAMED = 3


def detect_format(source: Source, registry: Registry) -> str:
    """A format that cannot tell by content, or is not installed, has the files with its name as their extension."""
    installed = registry.of_kind("format")
    telling = {name: plugin.value() for name, plugin in installed.items() if hasattr(plugin.value, "recognise")}
    if source.extension in {*installed, *BUNDLED["format"]} - set(telling):
        return source.extension
    if has_labelled_tokens(source.sample):
        telling = {name: format for name, format in telling.items() if not hasattr(format, "read_documents")}
    # A file that none claims is taken for columns.
    return max(telling, key=lambda name: (telling[name].recognise(source), name == "conll"))


def binary_format(source: Source, registry: Registry) -> str | None:
    """The format of a file that is not to be decoded as text, if it is one."""
    formats = registry.of_kind("format").items()
    binary = {name: plugin.value() for name, plugin in formats if getattr(plugin.value, "is_binary", False)}
    if named := source.options.format:
        return named if named in binary else None
    return next((name for name, each in binary.items() if hasattr(each, "recognise") and each.recognise(source)), None)


def has_labelled_tokens(records: Any) -> bool:
    """Then the tokens are read, whatever else the records have. Beside entities by offsets, they are not."""
    if not records or not isinstance(first := records[0], dict):
        return False
    tokens = [value for key, value in first.items() if plain_name(key) in TOKEN_NAMES and isinstance(value, list)]
    if not tokens or not all(isinstance(token, str) for token in tokens[0]):
        return False
    lists = [value for each in records if isinstance(each, dict) for value in each.values() if isinstance(value, list)]
    firsts = [value[0] for value in lists if value]
    has_offsets = any(isinstance(item, dict) and "start" in item and "token_start" not in item for item in firsts)
    token_lists = sum(isinstance(value, list) and len(value) == len(tokens[0]) for value in first.values())
    has_labels = token_lists > 1 and any(plain_name(key).endswith(("tags", "labels")) for key in first)
    has_text = any(isinstance(first.get(key), str) for key in TEXT_KEYS)
    return has_labels or not (has_offsets and has_text)


def missing_formats_hint(registry: Registry) -> str:
    """For a file that could not be read, and that a format which is not installed might have recognised."""
    missing = {name: folder for name, folder in BUNDLED["format"].items() if name not in registry.of_kind("format")}
    if not missing:
        return ""
    folders = list(dict.fromkeys(missing.values()))
    if len(folders) > _MOST_NAMED:
        folders = [*(folder for folder in folders if not folder.startswith("formats/")), "formats/NAME"]
    paths = " ".join(f"./plugins/{folder}" for folder in folders)
    return f" To read {', '.join(missing)}, install from the voteens source folder: pip install {paths}"
