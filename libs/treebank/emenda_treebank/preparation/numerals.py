"""Reads Roman numerals as scribes wrote them."""

import re
import unicodedata
from typing import NamedTuple

STOPS = ".·"
_LONGEST = 40
_NUMERAL = re.compile(r"m{0,4}(?:cm|cd|d?c{0,4})(?:xc|xl|l?x{0,4})(?:ix|iv|v?i{0,4})")
# One letter, a short syllable (`di`, `vi`, `mix`), or what could be an abbreviation (`cm`).
_LIKE_A_WORD = re.compile(r".|[^i]i|[cdlm]i.|[cdlm][cdlmv]")
_VALUES = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}
_PARTS = re.compile("|".join(sorted(_VALUES, key=len, reverse=True)))


class Numeral(NamedTuple):
    value: int
    doubtful: bool
    """Whether its spelling alone does not tell it from a word or an initial."""


def read_numeral(form: str) -> Numeral | None:
    """Four of a letter, a final `j`, any case, and stops around it or between its parts."""
    if len(form) > _LONGEST:
        return None
    written = unicodedata.normalize("NFKC", form).lower()
    inner = written.strip(STOPS)
    letters = re.sub(f"[{STOPS}]", "", inner)
    regular = re.sub(r"j$", "i", letters)
    if not letters or not _NUMERAL.fullmatch(regular):
        return None
    enclosed = written[0] in STOPS and written[-1] in STOPS
    initials = letters != inner and len(letters) < 4
    doubtful = not enclosed and (initials or bool(_LIKE_A_WORD.fullmatch(letters)))
    return Numeral(sum(_VALUES[part] for part in _PARTS.findall(regular)), doubtful)


def write_numeral(value: int) -> str:
    """The shortest spelling, in lower case."""
    parts = []
    for part, worth in _VALUES.items():
        times, value = divmod(value, worth)
        parts.append(part * times)
    return "".join(parts)
