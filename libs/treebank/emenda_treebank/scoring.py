"""The CoNLL 2018 metrics, by the official scorer, in memory that does not grow with the input."""

import io
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

import numpy as np
from numpy.typing import NDArray
from udtools import udeval

from emenda_treebank.bootstrap import middle, resampled_sums
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import MAX_WORDS, Sentence, compose
from emenda_treebank.structure import check_tree

METRICS = (
    *("Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"),
    *("UAS", "LAS", "CLAS", "MLAS", "BLEX"),
)
MAX_UNITS = 4096
"""Beyond so many sentences, neighbours are counted together, and so are resampled together."""

Counts = NDArray[np.int64]
"""[unit, metric, 3]: how many are correct, in gold, and in the system's annotation."""

_CHUNK_CHARACTERS = 10_000


@dataclass(frozen=True)
class Score:
    correct: int
    gold: int
    system: int
    interval: tuple[float, float]
    """Of F1: the middle 95% of a bootstrap over sentences."""

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.gold + self.system or 1)

    def figures(self) -> dict[str, Any]:
        return {
            "precision": self.correct / (self.system or 1),
            "recall": self.correct / (self.gold or 1),
            "f1": self.f1,
            **vars(self),
        }


def score(
    gold: Iterable[Sentence],
    system: Iterable[Sentence],
    *,
    gold_source: str = "gold",
    system_source: str = "system",
) -> dict[str, Score]:
    """Score two annotations of one text. They may split it differently."""
    return scores_of(count(gold, system, gold_source=gold_source, system_source=system_source))


def scores_of(counts: Counts) -> dict[str, Score]:
    lows, highs = middle(f1_of(resampled_sums(counts))).tolist()
    return {
        metric: Score(correct, gold, system, (low, high))
        for metric, (correct, gold, system), low, high in zip(
            METRICS, counts.sum(0).tolist(), lows, highs, strict=True
        )
    }


def f1_of(counts: NDArray[Any]) -> NDArray[np.float64]:
    f1: NDArray[np.float64] = 2 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1)
    return f1


def count(
    gold: Iterable[Sentence],
    system: Iterable[Sentence],
    *,
    gold_source: str = "gold",
    system_source: str = "system",
) -> Counts:
    """A unit is a sentence or, where the two split the text differently, a stretch of them."""
    # The scorer recurses once for each level of a tree.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2 * MAX_WORDS))
    sides = _Side(iter(gold), gold_source), _Side(iter(system), system_source)
    counts = np.zeros((MAX_UNITS, len(METRICS), 3), np.int64)
    size, read = 1, 0
    while stretches := _fill(*sides, most=size - read % size):
        if read == size * MAX_UNITS:
            pairs = counts[::2] + counts[1::2]
            counts, size = np.concatenate([pairs, np.zeros_like(pairs)]), 2 * size
        result = udeval.evaluate(*(side.hand_over() for side in sides))
        parts = (result[metric] for metric in METRICS)
        counts[read // size] += [(p.correct, p.gold_total, p.system_total) for p in parts]
        read += stretches
    if not read:
        raise InputError.at(gold_source, 1, "the file holds no sentences.")
    return counts[: -(-read // size)]


class _Side:
    """One file's sentences, gathered into a chunk."""

    def __init__(self, sentences: Iterator[Sentence], source: str) -> None:
        self._sentences = sentences
        self.source = source
        self.chunk: list[tuple[Sentence, str]] = []
        self.length = 0
        self.last_line = 1

    def take(self) -> bool:
        if (sentence := next(self._sentences, None)) is None:
            return False
        check_tree(sentence, self.source, whole=True)
        self.chunk.append((sentence, characters := sentence.characters))
        self.length += len(characters)
        self.last_line = sentence.line
        return True

    def text(self) -> str:
        return "".join(characters for _, characters in self.chunk)

    def describe(self, offset: int) -> str:
        for sentence, characters in self.chunk:
            if offset < len(characters):
                return f"{self.source}:{sentence.line} has {sentence.spell_out()[:60]!r}"
            offset -= len(characters)
        return f"{self.source}:{self.last_line} is that file's last sentence"

    def hand_over(self) -> object:
        # Empty nodes and DEPS count in none of the metrics, and the scorer trips on some.
        text = "".join(
            "".join("\t".join((*row[:8], "_\t_\n")) for row in sentence.rows if "." not in row.id)
            + "\n"
            for sentence, _ in self.chunk
        )
        self.chunk, self.length = [], 0
        return udeval.load_conllu(io.StringIO(compose(text)), self.source, {})


def _fill(gold: _Side, system: _Side, *, most: int) -> int:
    """Read on to a place where both sides end a sentence, and say how many such were reached."""
    reached = 0
    while gold.length != system.length or (reached < most and gold.length < _CHUNK_CHARACTERS):
        behind, other = (gold, system) if gold.length <= system.length else (system, gold)
        if not behind.take():
            if gold.length == system.length:
                other.take()
            break
        reached += gold.length == system.length
    if gold.text() != system.text():
        offset = len(commonprefix([gold.text(), system.text()]))  # noqa: RUF071
        raise InputError(
            f"{system.describe(offset)}, but {gold.describe(offset)}. "
            "Both files must hold the same text in the same order."
        )
    return reached
