"""Whatever goes wrong in a check, its message says what was expected."""

import inspect
import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias
from unittest import SkipTest

Check: TypeAlias = Callable[[Any], None]

_CORE = Path(__file__).parent.parent


def explained(*checks: Check, interfaces: tuple[type, ...] = ()) -> tuple[Check, ...]:
    """The checks, raising only AssertionError or SkipTest. A method of `interfaces` that raises is quoted."""

    def wrap(check: Check) -> Check:
        @wraps(check)
        def run(plugin: Any) -> None:
            try:
                check(plugin)
            except (AssertionError, SkipTest):
                raise
            except Exception as error:
                expected = f"expected a plugin that {check.__name__.replace('_', ' ')}"
                raise AssertionError(f"{expected}, but {_cause(error, interfaces)}") from error

        return run

    return tuple(map(wrap, checks))


def _cause(error: Exception, interfaces: tuple[type, ...]) -> str:
    described, manual = f"{type(error).__name__}: {error}", "docs/reference.md gives every type's fields and methods."
    frames = [each for each in traceback.extract_tb(error.__traceback__) if _CORE not in Path(each.filename).parents]
    for frame in frames:
        for interface in (each for each in interfaces if inspect.isfunction(getattr(each, frame.name, None))):
            contract = f"{interface.__name__}.{_contract(getattr(interface, frame.name))}"
            return f"its `{frame.name}` raised {described} ({frame.filename}:{frame.lineno}).\n{contract}\n{manual}"
    return f"it raised {described}, or gave a value that did.\n{manual}"


def _contract(method: Callable[..., Any]) -> str:
    """As it is declared, where the types have their short names."""
    declaration = " ".join(inspect.getsource(method).partition('"""')[0].split())
    return f"{declaration.removeprefix('def ')} {inspect.getdoc(method) or ''}".rstrip()
