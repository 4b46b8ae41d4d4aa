"""Reads a reference word list: a word a line, a table's column, or the lemmas of CoNLL-U."""

from collections.abc import Iterable, Iterator
from typing import IO

from emenda_treebank.any_file import beginning_of, format_of
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.labels import plain
from emenda_treebank.lexicon_files import COLUMN_NAMES, read_lexicon
from emenda_treebank.reader import read_conllu
from emenda_treebank.sentence import Sentence
from emenda_treebank.table_files import (
    HEADER_WITHIN,
    Cells,
    delimited_rows,
    is_workbook,
    rows_under,
    table_lines,
    workbook_rows,
)
from emenda_treebank.text_settings import TextSettings

MAX_WORD_LENGTH = 100
_OF_NO_LANGUAGE = ("PUNCT", "SYM", "X")
_TITLES = [("lemma", *COLUMN_NAMES["lemma"]), ("form", "words", *COLUMN_NAMES["form"])]


def read_word_list(file: IO[bytes], source: str, notes: Notes) -> set[str]:
    """What has no letter is left out."""
    kind = format_of(source, beginning_of(file), TextSettings())
    words: Iterable[str]
    if kind == "tei":
        raise InputError.at(source, 1, "a word list cannot be XML. Save it with a word a line.")
    if kind == "conllu":
        words = _lemmas(read_conllu(file, source, notes))
    elif source.lower().endswith(".json"):
        words = (entry.lemma for entry in read_lexicon(file, source, notes))
    elif is_workbook(source):
        words = _column(list(workbook_rows(file, source)), source, notes)
    else:
        lines = ["\n" if line.startswith("#") else line for line in table_lines(file, source)]
        rows = delimited_rows(lines, source, lambda start: (_header(start) is not None,))
        words = _column(list(rows), source, notes)
    found = {" ".join(word.split()) for word in words if _has_letter(word)}
    if not found:
        raise InputError.at(
            source, 1, f"the file holds no {'lemma' if kind == 'conllu' else 'word'}."
        )
    return found


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _lemmas(sentences: Iterable[Sentence]) -> set[str]:
    return {
        word.lemma
        for sentence in sentences
        for word in sentence.words
        if word.upos not in _OF_NO_LANGUAGE and "Foreign=Yes" not in word.feats
    }


def _header(table: list[Cells]) -> tuple[int, int] | None:
    """Its row, and the column of lemmas or else of words."""
    widest = 0
    for index, (_, row) in enumerate(table[:HEADER_WITHIN]):
        names = [plain(cell) for cell in row]
        # Only a title stands above a header. Below a row like its own, "word" is a word.
        if (width := sum(map(bool, names))) > widest:
            widest = width
            for titles in _TITLES:
                for column, name in enumerate(names):
                    if name in titles:
                        return index, column
    return None


def _column(table: list[Cells], source: str, notes: Notes) -> Iterator[str]:
    header = _header(table)
    rows = rows_under(table[header[0]][1], table[header[0] + 1 :], source) if header else table
    for line, row in rows:
        cells = row[header[1] : header[1] + 1] if header else list(filter(_has_letter, row))
        if len(cells) > 1:
            notes.add(
                source, line, "no column is headed lemma or word: took the first with letters"
            )
        if cells and len(cells[0]) > MAX_WORD_LENGTH:
            cause = f"a word is over {MAX_WORD_LENGTH} characters long. Put each on its own line."
            raise InputError.at(source, line, cause)
        yield from cells[:1]
