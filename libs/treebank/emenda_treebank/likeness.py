"""Finds a known form that an unknown one may be another spelling or inflection of."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

from emenda_treebank.lexicon import Entry

_SHORTEST_STEM = 4
_LONGEST_ENDING = 3
_NEIGHBOURS = 30
_LONGEST_WORD = 40


class Likeness:
    def __init__(self, known: Mapping[str, Entry]) -> None:
        """`known` has an entry for each folded form."""
        self._known = known
        self._forms = sorted(known)
        self._reversed = sorted(form[::-1] for form in known)

    def entry_like(self, form: str) -> Entry | None:
        """Of the known form that keeps most of a folded form's beginning and end."""
        if not _SHORTEST_STEM <= len(form) <= _LONGEST_WORD:
            return None
        candidates = {
            *_around(self._forms, form),
            *(each[::-1] for each in _around(self._reversed, form[::-1])),
        }
        ranked = [
            (cost, each) for each in candidates if (cost := _distance(form, each)) is not None
        ]
        return self._known[min(ranked)[1]] if ranked else None


def _around(forms: list[str], form: str) -> Iterator[str]:
    place = bisect_left(forms, form)
    yield from forms[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]


def _distance(form: str, other: str) -> int | None:
    """The letters in which they differ, if that is their endings or one letter inside."""
    stem = _shared(form, other)
    ends = form[stem:], other[stem:]
    tail = _shared(ends[0][::-1], ends[1][::-1])
    longer = max(map(len, ends))
    respelt = stem > 0 and longer - tail == 1 and stem + tail >= _SHORTEST_STEM
    inflected = stem >= _SHORTEST_STEM and longer <= _LONGEST_ENDING
    return len(ends[0]) + len(ends[1]) - 2 * tail if respelt or inflected else None


def _shared(one: str, other: str) -> int:
    """The length of their common beginning."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))
