"""One way in for every format that holds sentences."""

import io
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO, TYPE_CHECKING, cast

from emenda_treebank.errors import InputError, Notes
from emenda_treebank.reader import read_conllu, with_id_and_text
from emenda_treebank.sentence import Sentence
from emenda_treebank.text_settings import TextSettings

if TYPE_CHECKING:
    from emenda_treebank.splitting.splitter import Splitter

_BY_SUFFIX = {
    **dict.fromkeys((".conllu", ".conll"), "conllu"),
    **dict.fromkeys((".xml", ".tei"), "tei"),
    **dict.fromkeys((".csv", ".tsv", ".xlsx"), "table"),
}
SUFFIXES = (*_BY_SUFFIX, ".txt")
"""The files of a folder that are worth reading."""

_SAVE_AS = {
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf", ".pdf", ".html", ".htm"), "plain text"),
    **dict.fromkeys((".xls", ".ods", ".numbers"), ".xlsx or CSV"),
}
_SENT_ID = re.compile(rb"(?m)^# ?sent_id ?=")
_FIRST_WORD = re.compile(rb"(?m)^1(?:\t[^\t\n]*){5}")
_XML = re.compile(rb"\s*<(?:\?xml|!DOCTYPE|!--|(?:\w+:)?(?:TEI|teiCorpus))")
_TABBED_HEADER = re.compile(rb"(?i)(?=[^\r\n]*\t)(?:[^\r\n]*\t)?(?:form|word|token)[\t\r\n]")


def read_any(
    file: IO[bytes],
    source: str,
    notes: Notes,
    *,
    settings: TextSettings | None = None,
    splitter: "Splitter | None" = None,
    make_ids: bool = True,
) -> Iterator[Sentence]:
    """Yield the sentences of CoNLL-U, plain text, TEI XML or a word-per-row table.

    CoNLL-U comes as it is written. Any other sentence that has no ID in its file gets the file's
    name and its place, or with `make_ids=False` stays without, which shows whose the IDs are.
    """
    settings = settings or TextSettings()
    kind = format_of(source, beginning_of(file), settings)
    if kind == "conllu":
        yield from read_conllu(file, source, notes)
        return
    sentences = _read_raw(kind, file, source, notes, settings, splitter)
    for number, sentence in enumerate(sentences, 1):
        yield with_id_and_text(sentence, source, number, Notes()) if make_ids else sentence


def beginning_of(file: IO[bytes]) -> bytes:
    """The first bytes, which stay to be read."""
    if not file.seekable():  # a pipe
        return cast(io.BufferedReader, file).peek()
    start, beginning = file.tell(), file.read(1 << 16)
    file.seek(start)
    return beginning


def format_of(source: str, beginning: bytes, settings: TextSettings) -> str:
    suffix = PurePath(source).suffix.lower()
    if settings.format != "auto" and _BY_SUFFIX.get(suffix) != "conllu":
        return settings.format
    if suffix in _SAVE_AS:
        cause = f"{suffix} files cannot be read. Save this one as {_SAVE_AS[suffix]}."
        raise InputError.at(source, 1, cause)
    beginning = beginning.removeprefix(b"\xef\xbb\xbf")
    if _SENT_ID.search(beginning) and suffix not in (".xml", ".tei"):
        return "conllu"
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if _XML.match(beginning):
        return "tei"
    if _TABBED_HEADER.match(beginning):
        return "table"
    return "conllu" if _FIRST_WORD.search(beginning) else "text"


def _read_raw(
    kind: str,
    file: IO[bytes],
    source: str,
    notes: Notes,
    settings: TextSettings,
    splitter: "Splitter | None",
) -> Iterator[Sentence]:
    # Imported late, so that a command that is given CoNLL-U starts without them.
    from emenda_treebank.raw import assembly, tei, text_files, word_tables
    from emenda_treebank.splitting.splitter import Splitter

    splitter = splitter or Splitter()
    if kind == "table":
        return word_tables.read_word_table(file, source, notes, settings, splitter)
    read = tei.read_passages if kind == "tei" else text_files.read_passages
    parts = read(file, source, notes, settings)
    return assembly.Assembly(source, notes, settings, splitter).sentences(parts)
