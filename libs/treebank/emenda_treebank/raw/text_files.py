"""Reads plain text as documents and passages."""

import re
from collections.abc import Iterator
from typing import IO

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.lines import read_placed_lines
from emenda_treebank.raw.passages import MAX_PASSAGE, TOO_LONG, Document, Passage
from emenda_treebank.reader import id_prefix
from emenda_treebank.text_settings import TextSettings

_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id)?\s*(?:=(.*))?", re.IGNORECASE)
_METADATA = re.compile(r"#\s*(?:meta::)?(\w[\w :.-]{0,60})=(.*)")
_WRAPPED = "the line seems to go on from the one before: if so, set text.layout=running"


def read_passages(
    file: IO[bytes], source: str, notes: Notes, settings: TextSettings
) -> Iterator[Document | Passage]:
    name, documents = id_prefix(source), 0
    metadata: dict[str, str] = {}
    waiting: Document | None = Document(name, metadata)
    passage, previous, after_blank = Passage(), "", False
    broken = tuple(settings.editorial.broken_words)
    goes_on = False
    for number, offset, line in read_placed_lines(file, source):
        content = line.strip().lstrip("\ufeff")
        if heading := _NEW_DOCUMENT.fullmatch(content):
            yield passage
            documents, metadata = documents + 1, {}
            waiting = Document((heading[1] or "").strip() or f"{name}-{documents}", metadata)
            passage, previous, goes_on = Passage(), "", False
        elif waiting and (field := _METADATA.fullmatch(content)):
            metadata[field[1].strip()] = field[2]
        elif content:
            if waiting:
                yield waiting
            running = settings.layout == "running" and not after_blank
            # Text without any blank line is taken a part at a time, so memory stays small.
            full = passage.length > MAX_PASSAGE // (10 if previous.endswith(".") else 2)
            if waiting or full or not (goes_on or running):
                yield passage
                lines = settings.layout == "lines"
                paragraph = after_blank or settings.layout == "paragraphs"
                passage = Passage(is_sentence=lines, begins_paragraph=paragraph and not waiting)
                if not (lines or after_blank) and previous[-1:].isalpha() and content[0].islower():
                    notes.add(source, number, _WRAPPED)
            passage.write(line, offset, offset + len(line), number)
            if passage.length > MAX_PASSAGE:
                raise InputError.at(source, number, TOO_LONG)
            # A broken word goes on behind a line that only gives the folio.
            goes_on = (content.endswith(broken) and not content[-2:-1].isspace()) or (
                goes_on and any(_is_wholly(content, mark) for mark in settings.editorial.folios)
            )
            waiting, previous = None, content
        after_blank = not content
    yield passage


def _is_wholly(content: str, mark: str) -> bool:
    opening, closing = (side.strip() for side in mark.split("*"))
    return content.startswith(opening) and content.find(closing, 1) == len(content) - len(closing)
