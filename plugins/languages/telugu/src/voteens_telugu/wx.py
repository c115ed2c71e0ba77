"""Telugu script into WX, the romanisation of the NERSSEAL Telugu corpus."""

import re


def _table(letters: str, spellings: str) -> dict[str, str]:
    return dict(zip(letters, spellings.split(), strict=True))


_CONSONANTS = _table(
    "కఖగఘఙచఛజఝఞటఠడఢణతథదధనపఫబభమయరఱలళవశషసహ", "k K g G f c C j J F t T d D N w W x X n p P b B m y r rY l lY v S R s h"
)
_VOWELS = _table("అఆఇఈఉఊఋఎఏఐఒఓఔంః", "a A i I u U q eV e E oV o O M H")
_SIGNS = _table("ాిీుూృెేైొోౌ", "A i I u U q eV e E oV o O") | {"్": ""}
_BARE_CONSONANT = re.compile(f"[{''.join(_CONSONANTS)}](?![{''.join(_SIGNS)}])")
_SPELLINGS = str.maketrans(_CONSONANTS | _VOWELS | _SIGNS)


def to_wx(text: str) -> str:
    """The text must be in NFC. A consonant with no sign after it has the vowel `a`."""
    return _BARE_CONSONANT.sub(r"\g<0>a", text).translate(_SPELLINGS)
