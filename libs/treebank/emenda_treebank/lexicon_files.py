"""Reads a lexicon from JSON rows, a delimited table or a workbook, and writes it as CSV."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.labels import TAG_NAMES, TAGS, by_name, plain
from emenda_treebank.languages import Labeller
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.sentence import MISSING
from emenda_treebank.spreadsheets import csv_lines
from emenda_treebank.table_files import (
    HEADER_WITHIN,
    Cells,
    delimited_rows,
    is_workbook,
    rows_under,
    table_lines,
    workbook_rows,
)

COLUMN_NAMES = {
    "form": ["forms", "word", "word form", "wordform", "token"],
    "lemma": ["lemmas", "lemmata", "headword"],
    "upos": ["tag", "pos", "pos tag", "upostag", "part of speech"],
    "gloss": ["glosses", "meaning", "translation", "definition"],
}
_COLUMNS = by_name(COLUMN_NAMES)
_BREAK, _NO_CHARACTER = re.compile(r"[\t\r\n]"), re.compile(r"[\0\ud800-\udfff]")
_GUARDED = re.compile(r"'+[=+@-]")
"""A cell whose first apostrophe only keeps a spreadsheet from taking it for a formula."""


def read_lexicon(file: IO[bytes], source: str, notes: Notes) -> Lexicon:
    """Read rows of form, lemma, tag and gloss. The last two may be left out."""
    if is_workbook(source):
        entries = _table_entries(list(workbook_rows(file, source)), source, notes)
    else:
        lines = table_lines(file, source)
        text = "".join(lines)
        if source.lower().endswith(".json") or re.match(r"\s*\[\s*[\[{]", text):
            entries = _json_entries(text, source, notes)
        else:
            table = [
                (line, [cell[1:] if _GUARDED.match(cell) else cell for cell in row])
                for line, row in delimited_rows(lines, source, _fit)
            ]
            entries = _table_entries(table, source, notes)
    lexicon = Lexicon(entries)
    if not lexicon:
        raise InputError.at(source, 1, "the file holds no lexicon entries.")
    return lexicon


def read_lexicon_file(path: Path, notes: Notes | None = None) -> Lexicon:
    with path.open("rb") as file:
        return read_lexicon(file, str(path), notes or Notes())


def as_csv(lexicon: Lexicon, labeller: Labeller) -> Iterator[str]:
    """In the order of look-up. An import passes over the two columns of the language."""

    def rows() -> Iterator[Sequence[str]]:
        yield "form", "lemma", "tag", "gloss", "language", "guessed"
        for form, lemma, upos, gloss in lexicon:
            language, guessed = labeller.label(lemma)
            cells = (form, lemma, upos * (upos != MISSING), gloss, language, "yes" * guessed)
            yield [f"'{cell}" if _GUARDED.match(cell) else cell for cell in cells]

    return csv_lines(rows())


def entry_of(cells: Sequence[str]) -> Entry:
    """From a typed form, lemma, tag and gloss. A tag that is not known is left out."""
    form, lemma, tag, gloss = (cell.strip() for cell in [*cells, "", "", "", ""][:4])
    if not form or not lemma:
        raise InputError(f"the entry has no {'lemma' if form else 'form'}.")
    if _BREAK.search(form + lemma):
        raise InputError("a form or lemma holds a tab or a line break.")
    if _NO_CHARACTER.search(form + lemma + gloss):
        raise InputError("the entry holds a null character, or half of a character.")
    return Entry(form, lemma, tag if tag in TAG_NAMES else TAGS.get(plain(tag), MISSING), gloss)


def tag_named(name: str) -> str:
    if (upos := TAGS.get(plain(name))) is None:
        raise InputError(f"{name[:40]!r} is no UPOS tag. There are: {', '.join(TAG_NAMES)}.")
    return upos


def _entry(cells: Sequence[str], source: str, line: int, notes: Notes) -> Entry:
    try:
        entry = entry_of(cells)
    except InputError as error:
        raise InputError.at(source, line, str(error)) from None
    if entry.upos == MISSING and plain("".join(cells[2:3])):
        notes.add(source, line, "the tag is no UPOS tag: kept the entry without it")
    return entry


def _json_entries(text: str, source: str, notes: Notes) -> Iterator[Entry]:
    try:
        rows = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError.at(source, error.lineno, f"this is not JSON: {error.msg}.") from None
    except RecursionError:
        rows = None
    expected = 'a lexicon in JSON is a list of rows like ["form", "lemma", "tag"].'
    if not isinstance(rows, list):
        raise InputError.at(source, 1, expected)
    for line, row in zip(_row_lines(text), rows, strict=False):
        if isinstance(row, dict):
            named = {_COLUMNS.get(plain(name)): value for name, value in row.items()}
            row = [named.get(column) for column in Entry._fields]
        if not isinstance(row, list) or len(row) > 4:
            raise InputError.at(source, line, expected)
        if not all(isinstance(cell, str | None) for cell in row):
            raise InputError.at(source, line, expected)
        yield _entry([cell or "" for cell in row], source, line, notes)


def _row_lines(text: str) -> Iterator[int]:
    """The line on which each item of a valid JSON list begins."""
    decoder, gap = json.JSONDecoder(), re.compile(r"[\s,]*")
    line, counted, position = 1, 0, text.index("[") + 1
    while (match := gap.match(text, position)) and text[match.end()] != "]":
        line += text.count("\n", counted, match.end())
        counted = match.end()
        yield line
        position = decoder.raw_decode(text, counted)[1]


def _fit(start: list[Cells]) -> tuple[bool, int]:
    """Whether the rows show a header, and how many show a tag."""
    tagged = sum(len(row) > 2 and plain(row[2]) in TAGS for _, row in start)
    return _header(start) is not None, tagged


def _header(table: list[Cells]) -> int | None:
    for index, (_, row) in enumerate(table[:HEADER_WITHIN]):
        columns = {_COLUMNS.get(plain(cell)) for cell in row}
        # Beside a tag, "word" and "lemma" would be an entry of an English lexicon.
        if {"form", "lemma"} <= columns and not any(cell in TAG_NAMES for cell in row):
            return index
    return None


def _table_entries(table: list[Cells], source: str, notes: Notes) -> Iterator[Entry]:
    header = _header(table)
    if header is None:
        line, first = table[0] if table else (1, [])
        if len(first) > 2 and plain(first[2]) not in (*TAGS, ""):
            cause = "name the columns in a header row: form, lemma and, if present, tag and gloss."
            raise InputError.at(source, line, cause)
        yield from (_entry(row, source, line, notes) for line, row in table)
        return
    line, titles = table[header]
    names = [_COLUMNS.get(plain(cell)) for cell in titles]
    for column in Entry._fields:
        if names.count(column) > 1:
            raise InputError.at(source, line, f"two columns could be the {column}. Rename one.")
    for line, row in rows_under(titles, table[header + 1 :], source):
        named = dict(zip(names, row, strict=False))
        yield _entry([named.get(column, "") for column in Entry._fields], source, line, notes)
