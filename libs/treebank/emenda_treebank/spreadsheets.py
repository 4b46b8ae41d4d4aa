"""Writes CSV in which a spreadsheet finds text, and no formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

_BEGINS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The first begins with a byte order mark, without which Excel misreads UTF-8."""
    line = io.StringIO("\ufeff")
    line.seek(1)
    writer = csv.writer(line)
    for row in rows:
        writer.writerow(map(_as_text, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_BEGINS_A_FORMULA):
        return f"'{cell}"
    return cell
