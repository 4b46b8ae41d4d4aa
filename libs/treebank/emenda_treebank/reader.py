"""Reads CoNLL-U as people have it. A well-formed file is kept byte for byte."""

import io
import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import IO

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.lines import read_lines
from emenda_treebank.sentence import MAX_WORDS, MISSING, Row, Sentence, attribute_name
from emenda_treebank.structure import check_structure

_BLANKS = " \t"
_FIRST_ID = re.compile(r"1|1-\d+|0\.1")


def read_conllu(file: IO[bytes], source: str, notes: Notes | None = None) -> Iterator[Sentence]:
    """Yield the sentences of a file, repairing what has one evident meaning.

    Repairs go to `notes`; a structural fault raises `InputError`. `source` names the file in both.
    """
    return _Reader(source, Notes() if notes is None else notes).read(file)


def read_conllu_file(path: Path, notes: Notes | None = None) -> list[Sentence]:
    with path.open("rb") as file:
        return list(read_conllu(file, str(path), notes))


def read_conllu_text(text: str, source: str = "text", notes: Notes | None = None) -> list[Sentence]:
    return list(read_conllu(io.BytesIO(text.encode()), source, notes))


def read_one_sentence(text: str) -> Sentence:
    sentences = list(read_conllu(io.BytesIO(text.encode(errors="replace")), "sentence"))
    if len(sentences) != 1:
        raise InputError(f"One sentence was expected, and there are {len(sentences)}.")
    return sentences[0]


def id_prefix(source: str) -> str:
    """A file's name as it can stand in a `sent_id`."""
    return re.sub(r"[\s/]+", "-", PurePath(source).stem) or "sentence"


def with_id_and_text(sentence: Sentence, source: str, number: int, notes: Notes) -> Sentence:
    """Make the `sent_id` and `# text` that the file's `number`th sentence lacks."""
    if sentence.sent_id is None:
        notes.add(source, sentence.line, "no sent_id: made one from the file's name")
        sentence = sentence.with_attribute("sent_id", f"{id_prefix(source)}-{number}")
    if sentence.text is None:
        notes.add(source, sentence.line, "no # text: made it from the words")
        sentence = sentence.with_attribute("text", sentence.spell_out())
    return sentence


class _Reader:
    def __init__(self, source: str, notes: Notes) -> None:
        self._source = source
        self._notes = notes
        self._number = 0
        self._comments: list[str] = []
        self._rows: list[Row] = []
        self._late_comments: list[str] = []  # after a row: the next row shows whose they are
        self._first_row = 0
        self._padded = False

    def read(self, file: IO[bytes]) -> Iterator[Sentence]:
        # Plain UTF-8 leaves byte order marks in: files that were joined have them inside too.
        lines = read_lines(file, self._source, encoding="utf-8")
        for self._number, line in enumerate(lines, 1):
            if "\r" in line:
                self._note("changed a Windows or old Mac line ending")
            line = line.rstrip("\r\n")
            if line.startswith("\ufeff"):
                self._note("removed a byte order mark")
                line = line.lstrip("\ufeff")
            cells = line.split("\t")
            plain = len(cells) == 10 and "" not in cells and " " not in line and line[0] != "#"
            if plain or line.lstrip(_BLANKS)[:1] not in ("", "#"):
                row = Row._make(cells if plain else self._repair(cells))
                if row.form.isspace():
                    raise self._fault(f"word {row.id} has no form, only white space.")
                if self._rows and (self._late_comments or row.id == "1"):
                    yield from self._settle(row)
                if not self._rows:
                    self._first_row = self._number
                self._rows.append(row)
                if len(self._rows) > 3 * MAX_WORDS:
                    self._finish()  # refuses it, before an endless sentence fills the memory
            elif line.strip(_BLANKS):
                self._add_comment(line)
            elif self._rows:
                if line:
                    self._note("removed spaces from a blank line")
                self._adopt_late_comments()
                yield self._finish()
            else:
                self._note("removed an extra blank line")
        if self._rows:
            self._note("added the final blank line")
            self._adopt_late_comments()
            yield self._finish()
        if self._comments:
            raise self._fault("the file ends in comments that belong to no sentence. Remove them.")

    def _repair(self, cells: list[str]) -> list[str]:
        tidy = [cell.strip(" ") for cell in cells]
        while len(tidy) > 10 and not tidy[-1]:
            tidy.pop()
        if len(tidy) != 10:
            cause = f"a word's line needs 10 cells with tabs between them; this has {len(tidy)}."
            if len(tidy) == 1 and len(tidy[0].split()) >= 10 and tidy[0][0].isdigit():
                cause += " Its tabs seem to have become spaces."
            raise self._fault(cause)
        if tidy != cells:
            self._note("removed spaces or tabs around a cell")
            self._padded = True
        if not tidy[1] and "." not in tidy[0]:
            raise self._fault(f"word {tidy[0]} has no form.")
        if "" in tidy:
            self._note("wrote _ in an empty cell")
        return [cell or MISSING for cell in tidy]

    def _add_comment(self, line: str) -> None:
        if line[0] != "#":
            self._note("removed spaces before a comment")
            line = line.lstrip(_BLANKS)
        if line[-1] in _BLANKS and attribute_name(line):
            self._padded = True
        (self._late_comments if self._rows else self._comments).append(line)

    def _settle(self, row: Row) -> Iterator[Sentence]:
        """End the sentence if `row` begins another; if not, its late comments are its own."""
        if _FIRST_ID.fullmatch(row.id) and any(seen.id == "1" for seen in self._rows):
            if not self._late_comments and len(self._rows) == 1:
                return  # two words numbered 1 are more likely a slip, which is refused
            self._note("added the blank line between two sentences")
            yield self._finish()
        else:
            self._adopt_late_comments()

    def _adopt_late_comments(self) -> None:
        if self._late_comments:
            self._note("moved a comment from inside its sentence to the top")
            self._comments += self._late_comments
            self._late_comments = []

    def _finish(self) -> Sentence:
        comments = self._comments
        line = self._first_row - len(comments)
        if self._padded:
            # A free comment may end in a space, so it is trimmed only where its sentence is padded.
            trimmed = [comment.rstrip(_BLANKS) for comment in comments]
            if trimmed != comments:
                self._notes.add(self._source, line, "removed spaces after a comment")
            comments = trimmed
        sentence = Sentence(comments, self._rows, line)
        check_structure(sentence, self._source)
        if len(self._rows) > 3 * MAX_WORDS:
            raise InputError.at(self._source, line, "the sentence has too many empty nodes.")
        if sum("sent_id" in each and attribute_name(each) == "sent_id" for each in comments) > 1:
            cause = "two sent_id lines stand before one sentence. Are a sentence's words missing?"
            raise InputError.at(self._source, line, cause)
        self._comments, self._rows, self._late_comments = self._late_comments, [], []
        self._padded = False
        return sentence

    def _note(self, repair: str) -> None:
        self._notes.add(self._source, self._number, repair)

    def _fault(self, cause: str) -> InputError:
        return InputError.at(self._source, self._number, cause)
