"""An analysis's tables as text, CSV and LaTeX."""

import re
from collections.abc import Mapping
from typing import Any

from emenda_treebank.spreadsheets import csv_lines

WORDS = ("text", "sentence")
"""The kinds of column that hold no number."""

_SPECIFICATIONS = {
    "count": (1, ",.0f"),
    "percent": (100, "z.1f"),
    "precise": (100, "z.2f"),
    "points": (100, "+z.2f"),
    "decimal": (1, ",.1f"),
    "ratio": (1, "z.3f"),
    "p": (1, ".4f"),
}
_ROWS_ON_A_PAGE = 40
_LATEX = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # after a line's end, these would be its arguments
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "→": r"$\rightarrow$",
    "−": "$-$",
    "κ": r"$\kappa$",
}


def cell_text(value: Any, kind: str) -> str:
    if value is None:
        return ""
    if kind in WORDS:
        return str(value)
    if isinstance(value, list | tuple):
        return (" to " if kind == "points" else "–").join(cell_text(end, kind) for end in value)
    if kind == "p" and value < 0.0001:
        return "<0.0001"
    scale, specification = _SPECIFICATIONS[kind]
    return format(scale * value, specification).replace("-", "−")


def text_rows(table: Mapping[str, Any]) -> list[list[str]]:
    columns = table["columns"]
    return [[cell_text(row.get(c["key"]), c["kind"]) for c in columns] for row in table["rows"]]


def to_csv(table: Mapping[str, Any]) -> str:
    """Numbers have the table's units and more digits. An interval takes two columns."""
    columns: list[list[Any]] = []
    for column in table["columns"]:
        title, cells = column["title"], [row.get(column["key"]) for row in table["rows"]]
        if column["kind"] in WORDS:
            columns.append([title, *cells])
            continue
        parts = {title: cells}
        if any(isinstance(cell, list | tuple) for cell in cells):
            ends = enumerate((f"{title}, from", f"{title}, to"))
            parts = {name: [cell and cell[end] for cell in cells] for end, name in ends}
        scale = _SPECIFICATIONS[column["kind"]][0]
        for name, values in parts.items():
            columns.append([name, *(v if v is None else round(scale * v, 6) for v in values)])
    return "".join(csv_lines(zip(*columns, strict=True)))


def to_latex(table: Mapping[str, Any]) -> str:
    """A float or, if it would not fit on a page, a table that runs on."""
    header = [column["title"] for column in table["columns"]]
    first, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (header, *text_rows(table)))
    alignment = "".join("l" if column["kind"] in WORDS else "r" for column in table["columns"])
    caption = _latex(f"{table['title']}. {table['note']}".rstrip())
    top = [r"\toprule", first, r"\midrule"]
    if len(rows) > _ROWS_ON_A_PAGE:
        lines = [
            r"{\footnotesize",
            rf"\begin{{longtable}}{{{alignment}}}",
            *(rf"\caption{{{caption}}}\\", *top, r"\endfirsthead", *top, r"\endhead"),
            *(*rows, r"\bottomrule", r"\end{longtable}}"),
        ]
    else:
        lines = [
            *(r"\begin{table}", r"\centering", rf"\caption{{{caption}}}"),
            r"\begin{adjustbox}{max width=\linewidth}",
            *(rf"\begin{{tabular}}{{{alignment}}}", *top, *rows, r"\bottomrule", r"\end{tabular}"),
            *(r"\end{adjustbox}", r"\end{table}"),
        ]
    return "\n".join([r"% Needs \usepackage{adjustbox,booktabs,longtable}.", *lines, ""])


def _latex(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).translate(str.maketrans(_LATEX))
