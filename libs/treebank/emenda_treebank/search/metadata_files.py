"""Reads a table of documents' metadata, with a document a row."""

from collections.abc import Sequence
from functools import partial
from typing import IO

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.labels import plain
from emenda_treebank.raw.cells import as_id, one_line
from emenda_treebank.search.dates import DATE, habits_of, read_date
from emenda_treebank.search.metadata import DOCUMENT, OWN_KEYS, metadata_key
from emenda_treebank.sentence import compose
from emenda_treebank.table_files import (
    HEADER_WITHIN,
    Cells,
    delimited_rows,
    is_workbook,
    rows_under,
    table_lines,
    workbook_rows,
)

MAX_DOCUMENTS, MAX_CELLS, MAX_VALUE = 200_000, 2_000_000, 10_000
_IDS = ("document_id", "doc_id", "docid", "newdoc_id", DOCUMENT, "doc", "newdoc", "id")
"""The names of the column of IDs, the surest first."""
_UNDATED = (
    "",
    "?",
    "–",
    "—",
    "n d",
    "nd",
    "s d",
    "na",
    "n/a",
    "#n/a",
    "null",
    "undated",
    "unknown",
)


def read_metadata(
    file: IO[bytes], source: str, notes: Notes, *, id_column: str = "", date_column: str = ""
) -> dict[str, dict[str, str]]:
    """Each document's values by their keys. An empty cell is kept, as the empty string."""
    ids = (metadata_key(id_column),) if id_column else _IDS
    if is_workbook(source):
        rows = workbook_rows(file, source)
    else:
        rows = delimited_rows(table_lines(file, source), source, partial(_fit, ids))
    start = [row for _, row in zip(range(HEADER_WITHIN), rows, strict=False)]
    if (header := _header(ids, start)) is None:
        wanted = f"`{id_column}`" if id_column else "`document` or `id`"
        cause = f"no header row has a column {wanted} beside others. Name the column of IDs so."
        raise InputError.at(source, start[0][0] if start else 1, cause)
    line, titles = start[header]
    keys = _keys(titles, ids, metadata_key(date_column), source, line, notes)
    documents: dict[str, tuple[int, dict[str, str]]] = {}
    below = (row for part in (start[header + 1 :], rows) for row in part)
    for line, row in rows_under(titles, below, source):
        cells = [compose(one_line(cell)) for cell in row] + [""] * len(keys)
        values = {key: cell for key, cell in zip(keys, cells, strict=False) if key}
        if not (document := as_id(values.pop(DOCUMENT))):
            raise InputError.at(source, line, "the row has no document ID.")
        if max(map(len, cells)) > MAX_VALUE:
            raise InputError.at(source, line, f"a cell is over {MAX_VALUE:,} characters long.")
        if any(cell and not key for key, cell in zip(keys, cells, strict=False)):
            notes.add(source, line, "left out a cell whose column has no name")
        earlier, known = documents.setdefault(document, (line, values))
        if known != values:
            cause = f"the document {document} is also on line {earlier}, with other values."
            raise InputError.at(source, line, cause)
        if len(documents) > MAX_DOCUMENTS or len(documents) * len(keys) > MAX_CELLS:
            cause = f"a table may have {MAX_DOCUMENTS:,} documents and {MAX_CELLS:,} cells."
            raise InputError.at(source, line, cause)
    if not documents:
        raise InputError.at(source, line, "the table has no rows below its header.")
    if dated := next((key for key in (DATE, "year") if key in keys), None):
        _settle_dates(list(documents.values()), dated, source)
    return {document: values for document, (_, values) in documents.items()}


def _fit(ids: Sequence[str], start: list[Cells]) -> tuple[bool]:
    return (_header(ids, start) is not None,)


def _header(ids: Sequence[str], start: list[Cells]) -> int | None:
    for place, (_, row) in enumerate(start):
        keys = {metadata_key(cell) for cell in row} - {""}
        if len(keys) > 1 and not keys.isdisjoint(ids):
            return place
    return None


def _keys(
    titles: Sequence[str], ids: Sequence[str], date: str, source: str, line: int, notes: Notes
) -> list[str]:
    """Each column's key. That of the IDs is `DOCUMENT`, and that of the dates `DATE`."""
    keys = [metadata_key(title) for title in titles]
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise InputError.at(source, line, f"two columns are named `{twice}`. Rename one.")
    if date and date not in keys:
        raise InputError.at(source, line, f"there is no column `{date}` to take the dates from.")
    dates = [date] if date else [key for key in keys if DATE in key.split("_")]
    if not date and DATE in keys:
        dates = [DATE]
    if len(dates) > 1:
        cause = f"{' or '.join(dates)} could be the date. Choose one, or name it `date`."
        raise InputError.at(source, line, cause)
    chosen = {next(key for key in ids if key in keys): DOCUMENT} | dict.fromkeys(dates, DATE)
    for place, key in enumerate(keys):
        if key in chosen:
            keys[place] = chosen[key]
        elif key in (*OWN_KEYS, DATE):
            keys[place] = f"table_{key}"
            notes.add(source, line, f"`{key}` has another meaning: the column is `table_{key}`")
    return keys


def _settle_dates(rows: Sequence[tuple[int, dict[str, str]]], key: str, source: str) -> None:
    """Write each date in the one way that cannot be misread."""
    habits = habits_of(values[key] for _, values in rows)
    for line, values in rows:
        try:
            undated = plain(values[key]) in _UNDATED
            values[key] = "" if undated else str(read_date(values[key], habits))
        except InputError as error:
            raise InputError.at(source, line, str(error)) from None
