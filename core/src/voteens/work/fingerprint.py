"""Hashes of values and of code, for cache keys. They are the same in every process."""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import lru_cache, partial
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path, PurePath
from types import FunctionType, MethodType
from typing import Any

import attrs
import numpy as np

from voteens.plugins.component import Component

_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.MULTILINE)


def digest(*values: Any) -> str:
    """A hash of JSON values, bytes, arrays, sets and attrs instances, however nested.

    A list counts as a tuple, and a dict's order does not count. A class or function counts by its name alone.
    """
    hashed = hashlib.sha256()
    for piece in _pieces(values):
        hashed.update(b"%d:" % len(piece))
        hashed.update(piece)
    return hashed.hexdigest()


def _pieces(value: Any) -> Iterator[bytes]:
    if isinstance(value, np.generic):
        yield from _pieces(value.item())
    elif value is None or isinstance(value, str | int | float):
        yield json.dumps(value).encode()
    elif isinstance(value, bytes):
        yield from (b"bytes", value)
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield from (f"array {value.dtype.str} {value.shape}".encode(), value.tobytes())
    elif isinstance(value, list | tuple):
        if set(map(type, value)) <= {str}:  # In one step, since it may be all the tokens of a corpus.
            yield json.dumps(value).encode()
        else:
            yield b"list %d" % len(value)
            for item in value:
                yield from _pieces(item)
    elif isinstance(value, Mapping | Set):
        kind, items = ("dict", value.items()) if isinstance(value, Mapping) else ("set", value)
        yield f"{kind} {sorted(map(digest, items))}".encode()
    elif isinstance(value, type | FunctionType):
        yield f"name {value.__module__} {value.__qualname__}".encode()
    else:
        yield from _pieces((type(value), _parts(value)))


def _parts(value: Any) -> Any:
    if attrs.has(type(value)):
        return {field.name: getattr(value, field.name) for field in attrs.fields(type(value)) if field.init}
    if isinstance(value, MethodType):
        return value.__self__, value.__name__
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, PurePath):
        return str(value)
    raise TypeError(f"a value of type {type(value).__name__} cannot be part of a cache key")


def code_digest(module_name: str) -> str:
    """A hash of a module's `own_code` as it is on disk now, and of the versions of the libraries under it."""
    package = module_name.partition(".")[0]
    code, imported = _follow_imports(package)
    needed = _required(package, frozenset(imported), _installation_stamp())
    return digest(code, needed, sys.version_info[:2])


def plugins_digest(components: Sequence[Component[Any]], code: Callable[[str], str] = str) -> str:
    """A hash of plugins' parameters, files and own fingerprints, and of what `code` gives for each one's module."""
    outside = [each.value.fingerprint() for each in components if hasattr(each.value, "fingerprint")]
    return digest([(code(each.plugin.module), each.value) for each in components], outside)


def own_code(module_name: str) -> dict[str, str]:
    """The `source_digest` of a module's top-level package, and of what it imports that no version number describes."""
    return _follow_imports(module_name.partition(".")[0])[0]


def source_digest(package: str) -> str:
    """A hash of the source and data files of a top-level package or module."""
    return digest(_files(package))


def _follow_imports(package: str) -> tuple[dict[str, str], set[str]]:
    code: dict[str, str] = {}
    seen, waiting = {package}, [package]
    while waiting:
        files = _files(name := waiting.pop())
        code[name] = digest(files)
        imported = {found for path, content in files.items() if path.endswith(".py") for found in _imports(content)}
        waiting += filter(_is_own_code, imported - seen)
        seen |= imported
    return code, seen


@lru_cache(maxsize=1024)
def _imports(source: bytes) -> list[str]:
    statements = [(origin or listed).decode() for origin, listed in _IMPORT.findall(source)]
    return [name for statement in statements for name in re.findall(r"(?:^|,)\s*(\w+)", statement)]


def _is_own_code(package: str) -> bool:
    """Parts of voteens, and modules that were not installed by copying, such as a helper beside a plugin."""
    if package in sys.stdlib_module_names or not (places := _places(package)):
        return False
    if package.startswith("voteens"):
        return True
    # A folder with no __init__.py may be anything that happens to have the name.
    is_code = places[0].is_file() or any(places[0].glob("*.py"))
    return is_code and {"site-packages", "dist-packages"}.isdisjoint(places[0].parts)


def _places(package: str) -> list[Path]:
    try:
        spec = find_spec(package)
    except ValueError:  # A script or a notebook has no spec.
        return []
    if spec is None:
        return []
    return [Path(place) for place in spec.submodule_search_locations or ([spec.origin] if spec.origin else [])]


def _files(package: str) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for place in _places(package):
        # A package in a zip file is hashed with all of that file.
        found = next((parent for parent in place.parents if parent.is_file()), place)
        files.update(_contents(found, found.name))
    return files


def _contents(path: Path, name: str) -> Iterator[tuple[str, bytes]]:
    if path.is_file():
        yield name, path.read_bytes()
    elif path.is_dir():
        for child in path.iterdir():
            if not child.name.startswith(".") and child.name != "__pycache__":
                yield from _contents(child, f"{name}/{child.name}")


def _installation_stamp() -> tuple[tuple[str, int], ...]:
    """Changes when anything is installed or removed. Reading the libraries' metadata is slow enough to do once."""
    return tuple((folder, Path(folder).stat().st_mtime_ns) for folder in sys.path if Path(folder).exists())


@lru_cache(maxsize=64)
def _required(package: str, imported: frozenset[str], stamp: object) -> dict[str, str]:
    """The version of all that the package's distribution requires, directly or not. An extra counts if imported."""
    waiting = list(_providers(stamp).get(package, ()))
    versions: dict[str, str] = {}
    providers = set(waiting)
    while waiting:
        if (name := waiting.pop()) not in versions:
            versions[name], requirements = _metadata(name, stamp)
            waiting += [
                needed
                for needed, optional in requirements
                if not optional or (name in providers and needed.replace("-", "_") in imported)
            ]
    return versions


@lru_cache(maxsize=1)
def _providers(stamp: object) -> dict[str, set[str]]:
    providers: dict[str, set[str]] = {}
    for point in metadata.entry_points(group="voteens"):
        if point.dist:
            providers.setdefault(point.module.partition(".")[0], set()).add(point.dist.name)
    return providers


@lru_cache(maxsize=512)
def _metadata(distribution: str, stamp: object) -> tuple[str, list[tuple[str, bool]]]:
    with suppress(metadata.PackageNotFoundError):
        found = metadata.distribution(distribution).metadata
        lines = found.get_all("Requires-Dist", [])
        return found["Version"], [(re.split(r"[^\w.-]", line)[0].lower(), "extra ==" in line) for line in lines]
    return "", []
