"""Compiling hot loops with numba, which takes most of a second to start and is imported only when one is needed."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled(reads: str, writes: str = "", *, checked: bool = False) -> Callable[[Loop], Loop]:
    """A decorator that compiles a function at once, so import its module only where it is used.

    `reads` and then `writes` are the arguments' types as numba spells them, such as `"float32[:, ::1], int64"`. An
    array that is only read may be read-only. The code releases the GIL, and checks its indices only if `checked`. It
    is cached beside its module or, if that is read-only, in the user's cache folder.
    """
    import numba

    def types(listed: str) -> tuple[Any, ...]:
        return tuple(numba.core.sigutils.normalize_signature(f"({listed},)")[0]) if listed else ()

    read = (each.copy(readonly=True) if isinstance(each, numba.types.Array) else each for each in types(reads))
    signature = (*read, *types(writes))
    options: dict[str, Any] = {"nogil": True, "boundscheck": checked, "error_model": "numpy"}

    def decorate(loop: Loop) -> Loop:
        try:
            return cast(Loop, numba.njit(signature, cache=True, **options)(loop))
        except Exception:  # No folder can be written, or the cache is damaged. A fault in the loop is raised again.
            return cast(Loop, numba.njit(signature, **options)(loop))

    return decorate
