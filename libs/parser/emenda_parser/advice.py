"""What a model tells a person who is correcting one sentence."""

from collections.abc import Iterable
from typing import NamedTuple

from emenda_treebank.sentence import MISSING, Sentence

OPTIONS = 5
# Where a sure model is wrong, its second choice is still the best guess. Only barred labels go.
_WORTH_SHOWING = 1e-9

Option = tuple[str, float]
"""A value for a cell, and its probability."""


class Advice(NamedTuple):
    sentence: Sentence
    """With every missing cell filled in, around the cells that were given."""
    options: list[list[list[Option]]]
    """[word, column], in the order of `COLUMNS`: the likeliest values, best first."""


def likeliest(options: Iterable[Option]) -> list[Option]:
    """Each value once, at its highest probability."""
    best: dict[str, float] = {}
    for value, probability in sorted(options, key=lambda option: -option[1]):
        if probability >= _WORTH_SHOWING:
            best.setdefault(value, probability)
    return list(best.items())[:OPTIONS]


def around(given: Sentence, annotation: Iterable[Iterable[str]]) -> Sentence:
    """Fill in the cells that are missing. No other cell moves."""
    return given.with_annotation(
        [new if old == MISSING else old for old, new in zip(word[2:8], cells, strict=True)]
        for word, cells in zip(given.words, annotation, strict=True)
    )
