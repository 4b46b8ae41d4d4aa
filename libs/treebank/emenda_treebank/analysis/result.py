"""What every analysis gives: findings in words, figures, tables, plots, and the cases behind them.

The command, the API, the pages and the report all show its JSON.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from emenda_treebank.sentence import Sentence

Json = dict[str, Any]
Kind = Literal["text", "sentence", "count", "percent", "precise", "points", "decimal", "ratio", "p"]
"""How a cell is written. A share stays between 0 and 1 until then, and a pair is an interval."""


class Column(NamedTuple):
    key: str
    title: str
    kind: Kind = "text"


class Series(NamedTuple):
    name: str
    x: Sequence[float]
    y: Sequence[float]
    intervals: Sequence[Sequence[float]] = ()


@dataclass
class Analysis:
    title: str
    findings: list[str] = field(default_factory=list)
    figures: Json = field(default_factory=dict)
    _tables: Json = field(default_factory=dict)
    _plots: Json = field(default_factory=dict)
    _cases: list[Json] = field(default_factory=list)
    _sentences: dict[int, tuple[int, Sentence]] = field(default_factory=dict)

    def table(
        self, key: str, title: str, columns: Sequence[Column], rows: Iterable[Json], note: str = ""
    ) -> None:
        """A row's `cases` has, for some of its columns, the cases that the number there counts.

        A table with no rows is left out, and so is a column with no values.
        """
        if rows := list(rows):
            filled = [c._asdict() for c in columns if any(r.get(c.key) is not None for r in rows)]
            self._tables[key] = {"title": title, "note": note, "columns": filled, "rows": rows}

    def plot(self, key: str, plot: Json) -> None:
        if plot["series"]:
            self._plots[key] = plot

    def case(self, sentence: Sentence, words: Iterable[int], remark: str) -> int:
        """Keep a sentence, with some of its words marked by their places, and give its number."""
        number, _ = self._sentences.setdefault(id(sentence), (len(self._sentences), sentence))
        self._cases.append({"sentence": number, "words": list(words), "remark": remark})
        return len(self._cases) - 1

    def to_json(self) -> Json:
        return {
            **self.figures,
            "title": self.title,
            "findings": self.findings,
            "tables": self._tables,
            "plots": self._plots,
            "cases": self._cases,
            "sentences": [
                {"sent_id": each.sent_id or "", "forms": [word.form for word in each.words]}
                for _, each in self._sentences.values()
            ],
        }


def lines(title: str, x: str, y: str, series: Iterable[Series], *, from_zero: bool = False) -> Json:
    """A plot of shares against a count, with a band for each interval."""
    drawn = [each._asdict() for each in series if each.x]
    return {"kind": "lines", "title": title, "x": x, "y": y, "series": drawn, "zero": from_zero}


def bars(title: str, y: str, labels: Sequence[str], shares: Mapping[str, Sequence[float]]) -> Json:
    """A plot of shares, grouped by label."""
    series = [{"name": name, "y": values} for name, values in shares.items() if labels]
    return {"kind": "bars", "title": title, "x": "", "y": y, "labels": labels, "series": series}


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def in_context(sentence: Sentence, place: int, reach: int = 4) -> str:
    """A word in brackets, between its neighbours."""
    forms, start = [word.form for word in sentence.words], max(place - reach, 0)
    shown = [*forms[start:place], f"[{forms[place]}]", *forms[place + 1 : place + reach + 1]]
    return "… " * (start > 0) + " ".join(shown) + " …" * (place + reach + 1 < len(forms))
