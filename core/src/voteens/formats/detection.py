"""Which format a file is in, when the user has not said. Each format recognises its own content."""

from voteens.interfaces.format import Source
from voteens.plugins.bundled import BUNDLED
from voteens.plugins.registry import Registry


def detect_format(source: Source, registry: Registry) -> str:
    """A format that cannot tell by content, or is not installed, has the files with its name as their extension."""
    installed = registry.of_kind("format")
    telling = {name: plugin.value() for name, plugin in installed.items() if hasattr(plugin.value, "recognise")}
    if source.extension in {*installed, *BUNDLED["format"]} - set(telling):
        return source.extension
    return max(telling, key=lambda name: telling[name].recognise(source))


def missing_formats_hint(registry: Registry) -> str:
    """For a file that could not be read, and that a format which is not installed might have recognised."""
    missing = {name: folder for name, folder in BUNDLED["format"].items() if name not in registry.of_kind("format")}
    if not missing:
        return ""
    paths = " ".join(f"./plugins/{folder}" for folder in dict.fromkeys(missing.values()))
    return f" To read {', '.join(missing)}, install from the voteens source folder: pip install {paths}"
