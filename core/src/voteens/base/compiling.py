"""Compiling hot loops with numba, which takes most of a second to start and is imported only when one is needed."""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum
from functools import cache
from numbers import Number
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast

import attrs
import numpy as np

from voteens.base.files import write_atomically

Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled(reads: str, writes: str = "", *, checked: bool = False) -> Callable[[Loop], Loop]:
    """A decorator that compiles a function at once, so import its module only where it is used.

    `reads` and then `writes` are the arguments' types as numba spells them, such as `"float32[:, ::1], int64"`. An
    array that is only read may be read-only. The code releases the GIL, and checks its indices only if `checked`. It
    is cached beside its module or, if that is read-only, in the user's cache folder, and is compiled again when a
    constant or a function that it uses has changed, in any module.
    """
    import numba

    def types(listed: str) -> tuple[Any, ...]:
        return tuple(numba.core.sigutils.normalize_signature(f"({listed},)")[0]) if listed else ()

    read = (each.copy(readonly=True) if isinstance(each, numba.types.Array) else each for each in types(reads))
    signature = (*read, *types(writes))

    def decorate(loop: Loop) -> Loop:
        made = numba.njit(nogil=True, boundscheck=checked, error_model="numpy")(loop)
        if numba.config.DISABLE_JIT:
            return loop
        with suppress(RuntimeError):  # No folder can be written.
            made.enable_caching()
            stem = Path(made.stats.cache_path, made._cache._impl.filename_base)
            sources = [numba.__version__, np.__version__, *_baked_in(made, (), set())]
            made._cache._cache_file = _MachineCode(stem, sources)
        with numba.core.typeinfer.register_dispatcher(made):  # It may call itself.
            made.compile(signature)
        made.disable_compile()
        return cast(Loop, made)

    return decorate


@attrs.frozen
class _MachineCode:
    """Stands in for numba's index and data files, which know of one source file and are run without a check."""

    stem: Path
    sources: list[object]

    def load(self, key: tuple[object, ...]) -> Any:
        with suppress(OSError):
            content = (path := self._path(key)).read_bytes()
            if content[:32] == hashlib.sha256(path.name.encode() + content[32:]).digest():
                return pickle.loads(content[32:])
        return None

    def save(self, key: tuple[object, ...], code: object) -> None:
        from numba.core.serialize import dumps

        path, content = self._path(key), dumps(code)
        with suppress(OSError):
            write_atomically(path, hashlib.sha256(path.name.encode() + content).digest() + content)
            path.chmod(path.parent.stat().st_mode & 0o644)  # It holds no data, and an install may be shared.

    def _path(self, key: tuple[object, ...]) -> Path:
        """The key opens with the arguments' types and the processor."""
        return Path(f"{self.stem}.{hashlib.sha256(repr([*key[:2], self.sources]).encode()).hexdigest()[:16]}.nbc")


def _baked_in(value: Any, names: tuple[str, ...], seen: set[object]) -> Iterator[object]:
    """All that numba may copy from a value into machine code. `names` are those that the code which uses it has."""
    parts: list[Any] = []
    if isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.partition(".")[0] not in ("numba", "numpy") and (value, names) not in seen:
            seen.add((value, names))
            parts = [vars(value).get(name) for name in names]
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        parts = [*value.co_consts]
    elif isinstance(value, FunctionType):
        yield value.__qualname__, _source_digest(value.__code__.co_filename)  # An overload may stand beside it.
        if str(value.__module__).partition(".")[0] not in ("numba", "numpy") and value not in seen:
            seen.add(value)
            names, cells = tuple(_names_in(value.__code__)), [cell.cell_contents for cell in value.__closure__ or ()]
            parts = [value.__code__, value.__defaults__, *cells, *map(value.__globals__.get, names)]
    elif isinstance(value, tuple):
        yield getattr(value, "_fields", len(value))
        parts = [*value]
    elif callable(value):  # Its repr may hold an address. It may be compiled itself, or be a class.
        yield [
            str(getattr(value, name, "")) for name in ("__name__", "name", "targetoptions", "__members__", "_fields")
        ]
        methods = getattr(getattr(value, "class_type", None), "jit_methods", {})
        parts = [getattr(value, "__wrapped__", None), *methods.values()]
    elif isinstance(value, Number | str | bytes | Enum | slice | np.generic | np.dtype | None):
        yield repr(value)
    for part in parts:
        yield from _baked_in(part, names, seen)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names_in(inner) if isinstance(inner, CodeType) else ()


@cache
def _source_digest(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest() if Path(file).is_file() else b""
