"""The twelve tags of the NERSSEAL 2008 shared task, and the four coarse ones that Saha and Ekbal map them to."""

_TWELVE = ("NEP", "NED", "NEO", "NEA", "NEB", "NETP", "NETO", "NEL", "NETI", "NEN", "NEM", "NETE")
_COARSE = {"NEP": "PER", "NEL": "LOC", "NEO": "ORG", "NEN": "MISC", "NEM": "MISC", "NETI": "MISC"}

TAGSETS = {
    "coarse": _COARSE | {name: name for name in _COARSE.values()},
    "nersseal": {name: name for name in _TWELVE},
}
