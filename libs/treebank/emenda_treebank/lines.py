"""Bytes to lines of text, for every reader."""

import io
from collections.abc import Iterator
from functools import partial
from typing import IO

from emenda_treebank.errors import InputError

MAX_LINE = 50_000_000
"""Characters. JSON and XML can stand on one line, so it is far above any line of text."""


def read_lines(file: IO[bytes], source: str, *, encoding: str = "utf-8-sig") -> Iterator[str]:
    """Yield the lines of a UTF-8 file, each with the line ending that it has."""
    number = 0
    text = io.TextIOWrapper(file, encoding=encoding, newline="")
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                cause = f"the line is over {MAX_LINE:,} characters long. Break it up."
                raise InputError.at(source, number, cause)
            if "\0" in line:  # no database takes it, and no text holds it
                raise InputError.at(source, number, f"{_NOT_UTF8} It holds a null character.")
            yield line
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start) + 1
        raise InputError.at(source, number, _NOT_UTF8) from None
    finally:
        if not file.closed:
            text.detach()  # the caller owns the file


def read_placed_lines(file: IO[bytes], source: str) -> Iterator[tuple[int, int, str]]:
    """Each line's number, the offset of its first character, and its text ending in a line feed.

    Any line ending counts as one character, so offsets do not depend on how the file was saved.
    """
    offset = 0
    for number, line in enumerate(read_lines(file, source), 1):
        text = line.rstrip("\r\n") + "\n"
        yield number, offset, text
        offset += len(text)


_NOT_UTF8 = "this is not UTF-8 text. Save the file again with UTF-8 as its encoding."
