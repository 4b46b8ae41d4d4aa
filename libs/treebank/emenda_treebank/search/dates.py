"""Dates as catalogues give them: partial, approximate, or a range."""

import calendar
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from emenda_treebank.errors import InputError

DATE = "date"
PERIODS = ("year", "decade", "century")
"""The metadata that is worked out from a document's date."""

Day = tuple[int, int, int]

_YEAR = r"-?[0-9]{1,4}"
_DOUBT = re.compile(r"\b(?:circa|about|ca|c)\.?\s*(?=[0-9])|[\[\]?~]|^'")
_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
    if name
}
_DAY_FIRST, _MONTH_FIRST = "day first", "month first"
_MONTH, _YEARS = "a month", "a range of years"


class Period(NamedTuple):
    first: Day
    last: Day

    def __str__(self) -> str:
        """In ISO 8601's manner, and no more precise than it is."""
        if self.first[1:] == (1, 1) and self.last[1:] == (12, 31):
            parts = 1
        else:
            parts = 2 if self.first[2] == 1 and self.last[2] == 31 else 3
        ends = ("-".join([f"{y:04}", f"{m:02}", f"{d:02}"][:parts]) for y, m, d in self)
        first, last = ends
        if first == last:  # a month alone can look like a range of years
            return first if len(_readings(first)) == 1 else f"{first}-xx"
        return f"{first}/{last}"

    def within(self, unit: str) -> str:
        """Its year, decade or century, or the first and the last if it runs through several."""
        return "–".join(dict.fromkeys(str(_unit_of(day[0], unit)) for day in self))


def _unit_of(year: int, unit: str) -> int:
    if unit == "century":
        return year // 100 + 1 if year >= 0 else year // 100
    return year // 10 * 10 if unit == "decade" else year


def habits_of(dates: Iterable[str]) -> set[str]:
    """The ways of writing that some date of a column proves, as 25/03/1348 does."""
    return {style for each in set(dates) if len(found := _readings(each)) == 1 for style in found}


def read_date(text: str, habits: Collection[str] = ()) -> Period:
    readings = _readings(text)
    usual = [period for style, period in readings.items() if style in habits]
    if len(periods := set(usual or readings.values())) == 1:
        return periods.pop()
    if readings:
        options = " or ".join(f"{period} ({style})" for style, period in readings.items())
        raise InputError(f"the date {text!r} can mean {options}. Write the one that you mean.")
    if re.fullmatch(r"[0-9]{1,2}([-./])[0-9]{1,2}\1[0-9]{2}", text.strip()):
        raise InputError(f"the date {text!r} has no century. Write its year in full.")
    if re.fullmatch(r"[0-9]{5}", text.strip()):
        raise InputError(f"{text} is a spreadsheet's count of days. Format the column as dates.")
    raise InputError(
        f"{text[:50]!r} is not a date. Write one like 1348, 1348-03, 1348-03-25, c. 1348, 134x or "
        "1340–1350, with both ends of a range, or leave the cell empty."
    )


@lru_cache(50_000)
def period_of(text: str) -> Period | None:
    """None for what is no date, or could be two."""
    periods = set(_readings(text).values())
    return periods.pop() if len(periods) == 1 else None


def _readings(text: str) -> dict[str, Period]:
    """Each period that the text can mean, by the way of writing that would mean it."""
    if len(text) > 100:
        return {}
    text = " ".join(_DOUBT.sub("", text.lower().replace("−", "-")).split())
    text = re.sub(r"(?<=[0-9])[ t][0-9]{1,2}:[0-9:.]+(?: ?[ap]m| ?z|[-+][0-9:]+)?$", "", text)
    found: dict[str, Period | None]
    if match := re.fullmatch(r"([0-9]{1,2})([-./]) ?([0-9]{1,2})\2 ?([0-9]{3,4})", text):
        one, other, year = int(match[1]), int(match[3]), int(match[4])
        found = {_DAY_FIRST: _period(year, other, one), _MONTH_FIRST: _period(year, one, other)}
    elif match := re.fullmatch(r"([0-9]{3,4}) ?([-/–—]) ?([0-9]{1,2})", text):
        year, end = int(match[1]), int(match[1][: -len(match[3])] + match[3])
        month = _period(year, int(match[3])) if match[2] in "-/" else None
        found = {_MONTH: month, _YEARS: _between(_period(year), _period(end))}
        found = found if end > year else {_MONTH: month}
    else:
        found = {"": _single(text) or _range(text)}
    return {style: period for style, period in found.items() if period}


def _range(text: str) -> Period | None:
    for dash in re.finditer(r"[-/–—]|\.\.| to ", text):
        first, last = text[: dash.start()].strip(), text[dash.end() :].strip()
        if last.endswith(("bc", "bce")) and first.isdecimal():
            first += " bc"
        if period := _between(_single(first), _single(last)):
            return period
    return None


def _single(text: str) -> Period | None:
    if match := re.fullmatch(rf"({_YEAR})(?:\.0|(?:-xx){{1,2}}| ad| ce)?", text):
        return _period(int(match[1]))
    if match := re.fullmatch(r"([0-9]{1,4}) ?bce?", text):
        return _period(-int(match[1]))
    if match := re.fullmatch(r"(-?[0-9]{3,4})([-./])([0-9]{1,2})(?:\2(?:([0-9]{1,2})|xx))?", text):
        if match[2] == "." and not match[4]:  # a number with decimals
            return None
        return _period(int(match[1]), int(match[3]), int(match[4]) if match[4] else None)
    if match := re.fullmatch(r"(0[1-9]|1[0-2]|[1-9])[./]([0-9]{4})", text):
        return _period(int(match[2]), int(match[1]))
    if match := re.fullmatch(r"([0-9]{1,3})(x{1,3})|([0-9]{2}[1-9])0'?s", text):
        start, size = int(match[1] or match[3]), 10 ** len(match[2] or "x")
        return _between(_period(start * size), _period(start * size + size - 1))
    if match := re.fullmatch(r"([1-9][0-9]?)(?:st|nd|rd|th) c(?:entury|ent\.|\.)?", text):
        return _single(f"{int(match[1]) - 1}xx")
    day = r"(?:([0-9]{1,2})(?:st|nd|rd|th|\.)?,?[ -])?"
    match = re.fullmatch(rf"{day}([a-z]+)[.,]?[ -]{day}([0-9]{{3,4}})", text)
    if match and match[2] in _MONTHS and not (match[1] and match[3]):
        number = match[1] or match[3]
        return _period(int(match[4]), _MONTHS[match[2]], int(number) if number else None)
    return None


def _period(year: int, month: int | None = None, day: int | None = None) -> Period | None:
    """Any month may have 31 days, since the calendar is not known."""
    if (month is not None and not 1 <= month <= 12) or (day is not None and not 1 <= day <= 31):
        return None
    return Period((year, month or 1, day or 1), (year, month or 12, day or 31))


def _between(start: Period | None, end: Period | None) -> Period | None:
    if start and end and start.first <= end.last:
        return Period(start.first, end.last)
    return None
