"""Reads the rows of a delimited file or a workbook, as spreadsheets save them."""

import csv
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from emenda_treebank.errors import InputError
from emenda_treebank.lines import read_lines

Cells = tuple[int, list[str]]
"""A row that is not empty, with its line."""

HEADER_WITHIN = 20
MAX_TABLE = 200_000_000
"""The characters of a delimited file, or the bytes of a workbook once it is unpacked."""

_MAX_ROWS, _MAX_COLUMNS = 1_048_576, 256
_QUOTED = re.compile(r'(?<![^\t\r\n]) *+"((?![\r\n])(?:[^"\t]|"")*+" *(?![^\t\r\n]))?')
"""A quotation mark that begins a cell, and the rest of the cell if it is closed before a tab."""


def is_workbook(source: str) -> bool:
    return source.lower().endswith(".xlsx")


def table_lines(file: IO[bytes], source: str) -> list[str]:
    lines, size = [], 0
    for line in read_lines(file, source):
        lines.append(line)
        if (size := size + len(line)) > MAX_TABLE:
            cause = f"the table is over {MAX_TABLE:,} characters long. Divide it."
            raise InputError.at(source, len(lines), cause)
    return lines


def workbook_rows(file: IO[bytes], source: str) -> Iterator[Cells]:
    """The first sheet's rows."""
    from openpyxl import load_workbook  # slow to import, and seldom needed

    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TABLE:
                cause = f"the workbook unpacks to over {MAX_TABLE:,} bytes. Save it as CSV."
                raise InputError.at(source, 1, cause)
        sheet = load_workbook(file, read_only=True, data_only=True).worksheets[0]
        sheet.reset_dimensions()  # some programs write a size that is too small
        rows = sheet.iter_rows(max_col=_MAX_COLUMNS, values_only=True)
        for line, values in enumerate(islice(rows, _MAX_ROWS), 1):
            row = ["" if value is None else str(value) for value in values]
            if "".join(row).strip():
                yield line, row[: max(at for at, cell in enumerate(row) if cell) + 1]
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        SyntaxError,
        ValueError,
    ):
        raise InputError.at(source, 1, "this is not an Excel workbook, or it is damaged.") from None


def delimited_rows(
    lines: list[str], source: str, fit: Callable[[list[Cells]], tuple[Any, ...]]
) -> Iterator[Cells]:
    """Split on the delimiter whose first rows `fit` best or, failing that, that splits most."""
    # Between tabs, a quotation mark that does not enclose its cell shows that nothing is quoted.
    unquoted = any(cell[1] is None for cell in _QUOTED.finditer("".join(lines)))

    def split(delimiter: str, *, strict: bool = False) -> Iterator[Cells]:
        quote = None if delimiter == "\t" and unquoted else '"'
        reader = csv.reader(
            lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict
        )
        begins = 1
        try:
            for row in reader:
                if "".join(row).strip():
                    yield begins, row
                begins = reader.line_num + 1
        except csv.Error as error:
            raise InputError.at(source, begins, f"a quotation mark is astray ({error}).") from None

    def rank(delimiter: str) -> tuple[Any, ...]:
        try:
            start = list(islice(split(delimiter), HEADER_WITHIN))
        except InputError:
            return ()
        return *fit(start), sum(len(row) > 1 for _, row in start)

    return split(max("\t;,", key=rank), strict=True)


def rows_under(titles: list[str], rows: Iterable[Cells], source: str) -> Iterator[Cells]:
    """The rows below a header, without its repeats."""
    for line, row in rows:
        if "".join(row[len(titles) :]).strip():
            cause = "the row has more cells than the header. Quote a cell that holds the delimiter."
            raise InputError.at(source, line, cause)
        if row != titles:
            yield line, row
