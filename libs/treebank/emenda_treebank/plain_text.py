"""Reads CoNLL-U or raw text with no settings."""

from collections.abc import Iterator
from typing import IO

from emenda_treebank.any_file import read_any
from emenda_treebank.errors import Notes
from emenda_treebank.sentence import Sentence
from emenda_treebank.text_settings import TextSettings


def read_conllu_or_text(file: IO[bytes], source: str, notes: Notes) -> Iterator[Sentence]:
    """`read_any` by the rules alone, with no offsets in MISC."""
    return read_any(file, source, notes, settings=TextSettings(offsets=False))
