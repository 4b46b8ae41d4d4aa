"""What a request asks of one value: a word's feature, an edge's label or a piece of metadata."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from emenda_treebank.search.budget import Budget
from emenda_treebank.search.dates import DATE, period_of
from emenda_treebank.search.scanner import STRING, Scanner

MAX_REPEATS = 2000
"""The product of a regular expression's counted repeats, each of which is compiled out."""

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_NUMBERS = re.compile(f"({_NUMBER})(?:–({_NUMBER}))?")
_SLASHED = r"/(?:[^/\\\n]|\\.)*/i?"
_Span = tuple[tuple[float, ...], tuple[float, ...]]


@dataclass(frozen=True)
class Condition:
    """Only `!` accepts a value that is absent, which is the empty string."""

    name: str
    operator: str
    """`*` for any value, `!` for none, or `=`, `<>`, `<`, `<=`, `>` or `>=`."""
    values: frozenset[str] = frozenset()
    pattern: regex.Pattern[str] | None = None

    def verdicts(self, values: Sequence[str], budget: Budget) -> list[bool]:
        budget.spend(5 * len(values))
        if self.operator in ("*", "!"):
            return [bool(value) == (self.operator == "*") for value in values]
        if self.operator not in ("=", "<>"):
            bound = _span(self.name, *self.values)
            return [self._beyond(_span(self.name, value), bound) for value in values]
        if self.pattern:
            found = budget.fitting(self.pattern, values)
        else:
            found = list(map(self.values.__contains__, values))
        wanted = self.operator == "="
        return [fits == wanted and value != "" for fits, value in zip(found, values, strict=True)]

    def _beyond(self, span: _Span | None, bound: _Span | None) -> bool:
        """A range counts only if all of it does."""
        if span is None or bound is None:
            return False
        return {
            "<": span[1] < bound[0],
            "<=": span[1] <= bound[1],
            ">": span[0] > bound[1],
            ">=": span[0] >= bound[0],
        }[self.operator]


def _span(name: str, value: str) -> _Span | None:
    if name == DATE:
        return period_of(value)
    found = _NUMBERS.fullmatch(value)
    return ((float(found[1]),), (float(found[2] or found[1]),)) if found else None


def read_condition(scanner: Scanner, name: str) -> Condition:
    """What follows the name of a feature: nothing, or an operator and values."""
    operator = scanner.take(r"<>|[<>]=?|=")
    if not operator and scanner.sees("!="):
        raise scanner.fault("write `<>` for “is not”.")
    if not operator or (operator == "=" and scanner.take(r"\*")):
        return Condition(name, "*")
    if operator in ("=", "<>"):
        return read_values(scanner, name, operator)
    at, bound = scanner.at, scanner.value()
    if _span(name, bound) is None:
        needed = 'a date such as "1348-03"' if name == DATE else "a number"
        raise scanner.fault(f"`{operator}` compares with {needed}.", at)
    return Condition(name, operator, frozenset([bound]))


def read_values(scanner: Scanner, name: str, operator: str) -> Condition:
    """A regular expression, or values with `|` between them."""
    at = scanner.at
    if scanner.sees("/"):
        written = scanner.need(_SLASHED, "a regular expression with a `/` at each end")
        source, _, flag = written[1:].rpartition("/")
        return Condition(name, operator, pattern=_compiled(scanner, source, bool(flag), at))
    if scanner.take('re(?=")'):
        source = _from_ocaml(scanner.need(STRING, "a regular expression")[1:-1])
        return Condition(name, operator, pattern=_compiled(scanner, source, False, at))
    values = [scanner.value()]
    while scanner.take(r"\|"):
        values.append(scanner.value())
    return Condition(name, operator, frozenset(values))


def _from_ocaml(source: str) -> str:
    """In `re"…"`, as in OCaml's Str, `\\(`, `\\|` and `\\)` are the operators, and `(` is text."""

    def translated(piece: re.Match[str]) -> str:
        text = piece[0]
        if text[0] == "[":
            return "[" + text[1:].replace("\\", "\\\\").replace("[", "\\[")
        return text[1] if text[0] == "\\" and text[1] in "(|)" else "\\" + text[-1]

    return re.sub(r"\[\^?\]?[^\]]*\]|\\.|[(|){}]", translated, source)


def _compiled(scanner: Scanner, source: str, any_case: bool, at: int) -> regex.Pattern[str]:
    operators = re.sub(r"\\.", "x", source)
    if re.search(r"\(\?(?![:=!>]|<[=!])", operators):
        raise scanner.unsupported("a flag, a name or recursion inside a regular expression", at)
    counts = (max(1, int(count[:9])) for count in re.findall(r"\{0*([0-9]+)", operators))
    if math.prod(counts) > MAX_REPEATS:
        raise scanner.fault(f"the regular expression repeats over {MAX_REPEATS:,} times.", at)
    try:
        return regex.compile(source, regex.IGNORECASE if any_case else 0, cache_pattern=False)
    except regex.error as error:
        raise scanner.fault(f"the regular expression is faulty: {error}.", at) from None
    except (RecursionError, OverflowError, ValueError):
        raise scanner.fault("the regular expression is too intricate.", at) from None
