"""The entity type in an SSF attribute such as `<ne=NEP>`, and in the ways that it is misspelt."""

import re
from functools import lru_cache

from voteens import Source

_NERSSEAL = frozenset(("NEP", "NED", "NEO", "NEA", "NEB", "NETP", "NETO", "NEL", "NETI", "NEN", "NEM", "NETE"))
_DIGITS_AS_LETTERS = str.maketrans("01", "OI")
_WELL_FORMED = re.compile(
    r"""<(?:fs (?:[^<>]* )?)?(?:[^<>/]*/)?ne=(['"]?)([^\s<>'"=/]+)\1(?: \w+=[^<>]*|/\w+=[^<>]*)?>"""
)
_ANY_CASE = re.compile(r"""\bne\s*=['"\s]*([^<>'"=/]+)""", re.IGNORECASE)
# SSF's own attributes, which name no entity whatever their values look like.
_OTHER_ATTRIBUTE = re.compile(r"""\b(?:af|drel|name|head)=(?:'[^']*'|"[^"]*"|[^\s/>]*)""")

_MISSPELT_ATTRIBUTE = ("an entity's attribute is misspelt", "it is read as <ne=TYPE>")
_MISSPELT_TYPE = ("a NERSSEAL type has a digit for a letter, or a small letter", "it is read as the type it resembles")
_NO_TYPE = ("an attribute seems meant for an entity but is not <ne=TYPE>", "it is read as no entity")


def entity_type(source: Source, line: int, fields: str) -> str | None:
    """The type that the fields after a bracket or a token give, if they give one."""
    if (start := fields.find("<")) < 0 and (start := fields.lower().find("ne=")) < 0:
        return None
    attribute = fields[start:].strip()
    name, faults = _parse(attribute[:500])
    for fault in faults:
        source.repair(line, *fault, attribute)
    return name


@lru_cache(maxsize=1024)
def _parse(attribute: str) -> tuple[str | None, tuple[tuple[str, str], ...]]:
    faults: tuple[tuple[str, str], ...] = ()
    if found := _WELL_FORMED.fullmatch(attribute):
        name = found[2]
    else:
        faults = (_MISSPELT_ATTRIBUTE,)
        rest = _OTHER_ATTRIBUTE.sub("", attribute)
        if (found := _ANY_CASE.search(rest)) and found[1].strip():
            name = "".join(found[1].split())
        elif named := _nersseal_types(rest):
            name = named[-1]
        else:
            seems_meant = re.search(r"\bne|\bNE[A-Z]", rest.lower() + rest) or _nersseal_types(attribute)
            return None, (_NO_TYPE,) if seems_meant and not rest.startswith("<fs") else ()
    if name not in _NERSSEAL and (mended := _mended(name)) in _NERSSEAL:
        return mended, (*faults, _MISSPELT_TYPE)
    return name, faults


def _mended(name: str) -> str:
    return name.upper().translate(_DIGITS_AS_LETTERS)


def _nersseal_types(text: str) -> list[str]:
    return [word for word in re.findall(r"NE[A-Z01]+", text) if _mended(word) in _NERSSEAL]
