"""Writes docs/reference.md from the code: `python docs/make_reference.py`. A test holds the page up to date."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import griffe

import voteens

PAGE = Path(__file__).with_name("reference.md")
# Public values hand these out, but nobody needs to import them.
REACHED = (
    *(
        f"interfaces.results.{name}"
        for name in ("CalibrationBin", "Cost", "FrontPoint", "Repeats", "SplitSummary", "Step")
    ),
    *(f"corpus.significance.{name}" for name in ("Anova", "Comparison")),
    "corpus.coverage.CoveredScore",
    "interfaces.target.Promise",
    *(f"interfaces.steps.{name}Step" for name in ("Alignment", "Cutting", "Findings", "Offsets", "SerialNumbers")),
)
SPECIAL_METHODS = ("__len__", "__iter__", "__getitem__")
OPENING = """\
# Reference

Every name in `voteens.__all__`, with its fields and methods, and then the types that those hand out.
`python docs/make_reference.py` writes this page from the code. [The Python API](python.md) and
[Writing a plugin](plugins.md) show the names in use. A class's fields are its constructor's arguments, in order.
"""


def page() -> str:
    package = griffe.load("voteens", search_paths=[Path(voteens.__file__).parent.parent])
    paths = [*sorted(voteens.__all__, key=str.casefold), *REACHED]
    return "\n".join([OPENING, *(_section(package[path]) for path in paths)])


def _section(public: Any) -> str:
    lines = _class(public) if public.is_class else _member(public, "")
    return "\n".join([f"## `{public.name}`", "", "```python", *lines, "```", ""])


def _class(cls: Any) -> Iterator[str]:
    bases = ", ".join(map(str, cls.bases))
    yield f"class {cls.name}({bases}):" if bases else f"class {cls.name}:"
    yield from _docstring(cls, "    ")
    for name, member in cls.members.items():
        if not name.startswith("_") or name in SPECIAL_METHODS:
            yield from _member(member, "    ")


def _member(member: Any, indent: str) -> Iterator[str]:
    if member.is_function:
        yield from [f"{indent}@classmethod"] * ("classmethod" in member.labels)
        yield f"{indent}def {member.name}({', '.join(_parameters(member))}) -> {member.returns}:"
    else:
        annotation = f": {member.annotation}" if member.annotation else ""
        remark = "  # A property." if "property" in member.labels else _default(member)
        yield f"{indent}{member.name}{annotation}{remark}"
    yield from _docstring(member, indent + "    " * member.is_function)


def _parameters(function: Any) -> Iterator[str]:
    has_star = False
    for parameter in function.parameters:
        if parameter.kind is griffe.ParameterKind.keyword_only and not has_star:
            has_star = True
            yield "*"
        annotation = f": {parameter.annotation}" if parameter.annotation else ""
        if parameter.kind is griffe.ParameterKind.var_keyword:
            yield f"**{parameter.name}{annotation}"
            continue
        yield f"{parameter.name}{annotation}{f' = {parameter.default}' if parameter.default else ''}"


def _default(attribute: Any) -> str:
    if not str(attribute.value).startswith("attrs.field"):
        return f" = {attribute.value}" if attribute.value else ""
    arguments = {argument.name: argument.value for argument in attribute.value.arguments}
    if "factory" in arguments:
        return f" = {arguments['factory']}()"
    if "default" in arguments:
        return f" = {arguments['default']}"
    functions = attribute.parent.functions.values()
    is_computed = any(str(each.value) == f"{attribute.name}.default" for f in functions for each in f.decorators)
    return " = ..." if is_computed else ""


def _docstring(documented: Any, indent: str) -> Iterator[str]:
    if documented.docstring:
        yield from ((indent + line).rstrip() for line in f'"""{documented.docstring.value}"""'.split("\n"))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
