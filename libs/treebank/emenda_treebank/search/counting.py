"""Counts a query's hits, in all and by group, and keeps one page of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from emenda_treebank.search.columns import Column, Mask, Numbers
from emenda_treebank.search.concordance import Hit, hits_of
from emenda_treebank.search.dates import DATE, PERIODS, period_of
from emenda_treebank.search.metadata import Stretch
from emenda_treebank.search.queries import Query


class Group(NamedTuple):
    value: str
    """Empty for the hits that have none."""
    hits: int
    words: int | None
    """The words that were searched in it, if it is a group of sentences."""

    @property
    def per_thousand(self) -> float | None:
        return 1000 * self.hits / self.words if self.words else None


@dataclass
class Counts:
    hits: Counter[str] = field(default_factory=Counter)
    """By status, as are the next two."""
    searched_sentences: Counter[str] = field(default_factory=Counter)
    searched_words: Counter[str] = field(default_factory=Counter)
    sentences: int = 0
    documents: set[str] = field(default_factory=set)
    features: set[str] = field(default_factory=set)
    """The names in FEATS, near the hits."""
    groups: list[Group] = field(default_factory=list)
    page: list[Hit] = field(default_factory=list)


def count(query: Query, stretches: Iterable[Stretch], page: slice) -> Counts:
    counts, hits, words = Counts(), Counter[str](), Counter[str]()
    for found in query.run(stretches):
        stretch, (sentences, _, searched) = found.stretch, found.matches
        before = counts.hits.total()
        chosen = slice(max(0, page.start - before), max(0, page.stop - before))
        counts.page += hits_of(found, query.nodes, chosen)
        _add(counts.hits, stretch.statuses, sentences)
        _add(counts.searched_sentences, stretch.statuses, searched)
        _add(counts.searched_words, stretch.statuses, searched, stretch.words.lengths)
        counts.sentences += len(distinct := np.unique(sentences))
        counts.documents.update(stretch.documents.cells(distinct))
        if len(sentences):
            counts.features |= stretch.words.feature_names()
        _add(hits, found.groups, slice(None))
        if found.sentence_groups:
            _add(words, found.sentence_groups, searched, stretch.words.lengths)
    groups = (Group(value, hits[value], words.get(value)) for value in hits.keys() | words.keys())
    if query.by in (DATE, *PERIODS):
        counts.groups = sorted(groups, key=lambda each: (*_time(each.value), each.value))
    else:
        counts.groups = sorted(groups, key=lambda each: (not each.value, -each.hits, each.value))
    return counts


def _add(
    totals: Counter[str],
    column: Column,
    rows: Numbers | Mask | slice,
    weights: Numbers | None = None,
) -> None:
    sums = np.bincount(column.codes[rows], None if weights is None else weights[rows])
    for code, total in zip(np.flatnonzero(sums).tolist(), sums[sums > 0].tolist(), strict=True):
        totals[column.values[code]] += int(total)


def _time(value: str) -> tuple[bool, tuple[tuple[int, ...], ...]]:
    """In order of time, with the undated last."""
    ends = [period_of(end) for end in value.split("–")]
    return not all(ends), tuple(day for period in ends if period for day in period)
