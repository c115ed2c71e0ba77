"""The `[[recognizers]]` of the recommended experiment."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_type_hints

import attrs
import tomli_w

from voteens.base.errors import Notice, VoteensError
from voteens.base.files import InputFile
from voteens.base.names import names_of_files
from voteens.plugins.registry import Registry

_OPENING = """\
# Ready-made taggers. Each votes, and the classifiers get its labels and scores as features unless their `features` say
# `recognizers = false`. What its types stand for is learned; to fix one, add as in map = { GPE = "LOC" }.
"""


def recognizer_entries(typed: Sequence[str], taken: Sequence[str], registry: Registry) -> tuple[str, list[Notice]]:
    """Each is `PLUGIN` or `PLUGIN:VALUE`, where the value is for the plugin's first parameter, such as its model."""
    pairs = [(plugin.lower(), value) for plugin, _, value in (each.partition(":") for each in typed)]
    names = names_of_files([_as_file(value.rstrip("/") or plugin) for plugin, value in pairs], taken)
    entries, notices = [], []
    for name, (plugin, value) in zip(names, pairs, strict=True):
        cls = registry.find("recognizer", plugin).value
        fields = [field for field in attrs.fields(cls) if field.init]
        params: dict[str, Any] = {}
        if value:
            hint = get_type_hints(cls)[fields[0].name] if fields else None
            if hint not in (str, str | None, InputFile, InputFile | None):
                raise VoteensError(
                    f"--recognizer {plugin}:{value}: give {plugin} alone, and fill in its params in the file."
                )
            params[fields[0].alias] = str(Path(value).resolve()) if os.path.lexists(value) else value
        if lacking := [f.alias for f in fields if f.alias not in params and (f.default is attrs.NOTHING or not params)]:
            notices.append(Notice(f"see to the params of {name} before you run it: {', '.join(lacking)}."))
        params |= getattr(cls, "recommended_params", {})
        inline = ", ".join(tomli_w.dumps({key: each}).strip() for key, each in params.items())
        entries.append(f'[[recognizers]]\nname = "{name}"\nplugin = "{plugin}"\nparams = {{ {inline} }}\n')
    return _OPENING + "\n".join(entries), notices


def _as_file(name: str) -> Path:
    """With an extension of its own, a model's name keeps its dots."""
    return Path(name) if os.path.isfile(name) else Path(f"{name}.x")  # noqa: PTH113 (Path.is_file raises on long names)
