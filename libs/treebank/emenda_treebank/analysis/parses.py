"""A model's annotation of some sentences, and how its cells are named to people."""

from collections.abc import Sequence
from typing import NamedTuple

from emenda_treebank.sentence import COLUMNS, Row, Sentence

TITLES = dict(zip(COLUMNS, ("Lemma", "UPOS", "XPOS", "Features", "Head", "Relation"), strict=True))


class Parse(NamedTuple):
    sentences: Sequence[Sentence]
    confidence: Sequence[Sequence[Sequence[float]]]
    """[sentence, word, column]"""


def said(sentence: Sentence, word: Row, column: str) -> str:
    """A cell, with a head given by its form."""
    if column != "head":
        return str(getattr(word, column))
    return "root" if word.head == "0" else sentence.words[int(word.head) - 1].form
