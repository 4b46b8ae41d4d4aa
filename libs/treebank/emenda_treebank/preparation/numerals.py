"""Reads Roman numerals as scribes wrote them."""

import re
import unicodedata
from typing import NamedTuple

STOPS = ".·"
_LONGEST = 40
_NUMERAL = re.compile(r"m{0,4}(?:cm|cd|d?c{0,4})(?:xc|xl|l?x{0,4})(?:ix|iv|v?i{0,4})")
# A count of scores, as in `iiiixx` for 80. `ixx` and `iixx` could be 19 and 18, and `xixx` 29.
_SCORES = re.compile(
    r"(m{0,4}(?:cm|cd|d?c{0,4}))(ii[ij]|iii[ij]|xi{1,3}[ij]|x?iv|x?v(?:i{0,3}[ij])?)xx"
    r"(x?(?:ix|iv|v?i{0,4}))"
)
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
    """Four of a letter, a final `j`, scores, any case, and stops around or between its parts."""
    if len(form) > _LONGEST:
        return None
    written = unicodedata.normalize("NFKC", form).lower()
    inner = written.strip(STOPS)
    letters = re.sub(f"[{STOPS}]", "", inner)
    regular = re.sub(r"j$", "i", letters)
    if letters and _NUMERAL.fullmatch(regular):
        value = _sum(regular)
    elif scores := _SCORES.fullmatch(regular):
        value = _sum(scores[1]) + 20 * _sum(scores[2].replace("j", "i")) + _sum(scores[3])
    else:
        return None
    enclosed = written[0] in STOPS and written[-1] in STOPS
    initials = letters != inner and len(letters) < 4
    doubtful = not enclosed and (initials or bool(_LIKE_A_WORD.fullmatch(letters)))
    return Numeral(value, doubtful)


def _sum(letters: str) -> int:
    return sum(_VALUES[part] for part in _PARTS.findall(letters))


def write_numeral(value: int) -> str:
    """The shortest spelling, in lower case."""
    parts = []
    for part, worth in _VALUES.items():
        times, value = divmod(value, worth)
        parts.append(part * times)
    return "".join(parts)
