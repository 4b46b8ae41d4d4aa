"""Finds the header of a word-per-row table, and names the cells of each row."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

from emenda_treebank import table_files
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.labels import by_name, plain
from emenda_treebank.lexicon_files import COLUMN_NAMES
from emenda_treebank.raw.cells import one_line
from emenda_treebank.sentence import MISSING
from emenda_treebank.text_settings import TableSettings

_USUAL = by_name(
    COLUMN_NAMES
    | {
        "document": ["doc", "doc id", "document id"],
        "sentence": ["sent", "sent id", "sentence id", "sentence no", "sentence number"],
        "id": ["word id", "token id", "word no", "word number", "position"],
        "xpos": ["xpostag"],
        "feats": ["features", "morphology"],
        "head": ["head id", "governor"],
        "deprel": ["relation", "dependency relation"],
        "misc": [],
    }
)
_EMPTY = {MISSING, "NA", "N/A", "#N/A", "NaN", "NULL", "\\N"}
"""What databases and statistics programs write for no value. A word can still be spelt so."""


class Record(NamedTuple):
    """A row's cells. An empty one is left out."""

    line: int
    cells: dict[str, str]
    misc: dict[str, str]
    metadata: dict[str, str]


def read_records(
    file: IO[bytes], source: str, notes: Notes, settings: TableSettings
) -> tuple[set[str], Iterator[Record]]:
    """The columns that the table has, and its rows."""
    kept = {plain(title) for title in (*settings.misc, *settings.metadata)}
    usual = {
        t: name for t, name in _USUAL.items() if name not in settings.columns and t not in kept
    }
    known: dict[str, str] = usual | {plain(title): name for name, title in settings.columns.items()}

    def fit(start: list[table_files.Cells]) -> tuple[int, int]:
        """How many columns the likeliest header names, and its place counted backwards."""
        names = ({known.get(plain(cell)) for cell in row} - {None} for _, row in start)
        headers = ((len(each), -at) for at, each in enumerate(names) if "form" in each)
        return max(headers, default=(0, 0))

    if table_files.is_workbook(source):
        rows = table_files.workbook_rows(file, source)
    else:
        rows = table_files.delimited_rows(table_files.table_lines(file, source), source, fit)
    start = list(islice(rows, table_files.HEADER_WITHIN))
    found, place = fit(start)
    if not found:
        title = settings.columns.get("form", "form")
        cause = f"no column has the title {title!r}. Add a header, or set text.table.columns.form."
        cause += " Only the first sheet is read." * table_files.is_workbook(source)
        raise InputError.at(source, start[0][0] if start else 1, cause)
    line, titles = start[-place]
    plain_titles = [plain(title) for title in titles]
    names = [known.get(title, "") for title in plain_titles]
    for title in (*settings.columns.values(), *settings.misc, *settings.metadata):
        if plain(title) not in plain_titles:
            cause = f"no column has the title {title!r}. There are: {', '.join(titles)}."
            raise InputError.at(source, line, cause)
    for name, title in zip(names, titles, strict=True):
        if name and names.count(name) > 1:
            cause = f"two columns could be the {name}. Set text.table.columns.{name} to one."
            raise InputError.at(source, line, cause)
        if not name and plain(title) not in {"", *kept}:
            notes.add(source, line, f"left out the column {title!r}: text.table.misc keeps one")
    places = [
        {name: at for at, name in enumerate(names) if name},
        {title: plain_titles.index(plain(title)) for title in settings.misc},
        {title: plain_titles.index(plain(title)) for title in settings.metadata},
    ]
    below = table_files.rows_under(titles, chain(start[1 - place :], rows), source)
    return set(places[0]), (Record(n, *(_named(row, each) for each in places)) for n, row in below)


def _named(row: list[str], places: dict[str, int]) -> dict[str, str]:
    cells = {name: one_line(row[at]) for name, at in places.items() if at < len(row)}
    return {
        name: cell
        for name, cell in cells.items()
        if cell
        and (cell not in _EMPTY or (name in ("form", "lemma") and cell == cells.get("form")))
    }
