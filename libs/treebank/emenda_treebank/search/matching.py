"""Finds a request's matches, by joining columns one node at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from emenda_treebank.search.budget import Budget
from emenda_treebank.search.clauses import Block, Comparison, Has, Link, Request
from emenda_treebank.search.columns import Column, Mask, Numbers, Table, Words
from emenda_treebank.search.conditions import Condition
from emenda_treebank.search.metadata import Documents, Stretch, opening_at
from emenda_treebank.search.requests import read_request
from emenda_treebank.search.shapes import crossing, dominates, projective
from emenda_treebank.sentence import Sentence

TABLE_SENTENCES = 2048
_AT_ONCE = 200_000
_SENTENCE, _ORIGIN = "(sentence)", "(origin)"
_Bound = dict[str, Numbers]
"""Partial matches: the row of each node so far, the sentence, and the match that it extends."""


class Matches(NamedTuple):
    """In the order of the text."""

    sentences: Numbers
    rows: Numbers
    """[match, node of the pattern]"""
    searched: Mask
    """The sentences whose metadata the request admits."""


def matched_words(request: str, sentences: Sequence[Sentence]) -> set[tuple[int, int]]:
    """The sentence and the word, both from 0, of the pattern's first-named node in each match.

    The only metadata is what the sentences' own comments say.
    """
    read, budget, found, before = read_request(request), Budget(), set[tuple[int, int]](), 0
    for stretch in stretches_of(sentences) if read.pattern.nodes else ():
        matches = find_matches(read, stretch, budget)
        pairs = (matches.sentences + before, stretch.words.ids[matches.rows[:, 0]] - 1)
        found.update(zip(*(each[pairs[1] >= 0].tolist() for each in pairs), strict=True))
        before += len(stretch.words.starts)
    return found


def stretches_of(sentences: Sequence[Sentence]) -> Iterator[Stretch]:
    """For sentences that are in no corpus, and so have no status."""
    known = Documents({})
    for start in range(0, len(sentences), TABLE_SENTENCES):
        some = sentences[start : start + TABLE_SENTENCES]
        openings = [o for place, each in enumerate(some) for o in opening_at(place, each.comments)]
        words = Words(Table.of(each.to_conllu() for each in some))
        yield Stretch(words, Column.of([""] * len(some)), known.follow(openings, len(some)), known)


def find_matches(request: Request, stretch: Stretch, budget: Budget) -> Matches:
    budget.allow(len(stretch.words))
    pattern, nodes = _Join(request.pattern, stretch, budget), request.pattern.nodes
    filters = [_Join(block, stretch, budget) for block in request.filters]
    searched = pattern.admitted.copy()
    for each in filters:
        if each.is_about_metadata:
            searched &= each.admitted != each.block.forbidden
    found, hits = [np.zeros((0, 1 + len(nodes)), np.int32)], 0
    shapes = (projective(stretch.words, budget) == each for each in request.pattern.projective)
    shaped = np.logical_and.reduce([searched, *shapes])
    for bound in pattern.extend({_SENTENCE: np.flatnonzero(shaped)}):
        for each in filters:
            bound = _only(bound, each.holds(bound) != each.block.forbidden)
        found.append(np.stack([bound[name] for name in (_SENTENCE, *nodes)], 1, dtype=np.int32))
        budget.check_hits(hits := hits + len(found[-1]))
    whole = np.concatenate(found)
    whole = whole[np.lexsort(whole.T[::-1])]
    return Matches(whole[:, 0], whole[:, 1:], searched)


def _only(bound: _Bound, kept: Mask | Numbers) -> _Bound:
    return {name: rows[kept] for name, rows in bound.items()}


def _ends(pair: Link | Comparison) -> tuple[str, str]:
    return (pair.first, pair.second) if isinstance(pair, Link) else (pair.one.node, pair.other.node)


class _Join:
    """One block of a request, on one stretch."""

    def __init__(self, block: Block, stretch: Stretch, budget: Budget) -> None:
        self.block, self._budget = block, budget
        self._words = words = stretch.words
        self.is_about_metadata = not (block.nodes or block.of_words or block.of_pairs)
        self.admitted = np.ones(len(words.starts), bool)
        for condition in block.of_metadata:
            budget.spend(10 * len(words))
            self.admitted &= self._meeting(condition, stretch.metadata(condition.name))
        self._fits: dict[str, Mask] = {
            node: words.ids >= (0 if block.may_be_anchor(node) else 1) for node in block.nodes
        }
        for clause in block.of_words:
            if isinstance(clause, Has):
                fits = np.logical_or.reduce([self._all(each) for each in clause.alternatives])
            else:
                fits = self._all(clause.label) & (words.heads >= 0)
                if not clause.to_head:
                    fits = np.bincount(words.heads[fits], minlength=len(words)) > 0
            self._fits[clause.node] = fits & self._fits.get(clause.node, True)
        self._sizes = {node: np.count_nonzero(self._fits[node]) for node in block.nodes}

    def holds(self, bound: _Bound) -> Mask:
        """Whether each match can be extended to this block."""
        held = np.zeros(len(bound[_SENTENCE]), bool)
        for extended in self.extend(bound | {_ORIGIN: np.arange(len(held))}):
            held[extended[_ORIGIN]] = True
        return held

    def extend(self, bound: _Bound) -> Iterator[_Bound]:
        kept = self.admitted[bound[_SENTENCE]]
        for node in self._fits.keys() & bound.keys():
            kept &= self._fits[node][bound[node]]
        self._budget.spend(len(kept) * len(bound))
        return self._complete(self._checked(_only(bound, kept), None))

    def _complete(self, bound: _Bound) -> Iterator[_Bound]:
        """Depth first and a slice at a time, so that memory is bounded whatever the request."""
        if not len(bound[_SENTENCE]):
            return
        if not (free := [node for node in self.block.nodes if node not in bound]):
            yield bound
            return
        node = min(free, key=lambda each: (self._way_to(each, bound)[0], self._sizes[each]))
        for sources, rows in self._candidates(node, bound):
            yield from self._complete(self._checked(_only(bound, sources) | {node: rows}, node))

    def _way_to(self, node: str, bound: _Bound) -> tuple[int, Link | None]:
        """The link that leaves the fewest words to try: 0 for one, 1 for a word's dependents."""
        ways: list[tuple[int, Link | None]] = [(3, None)]
        for pair in self.block.of_pairs:
            if node not in _ends(pair) or not any(end in bound for end in _ends(pair)):
                continue
            if isinstance(pair, Link) and pair.kind == "head":
                ways.append((0 if node == pair.first else 1, pair))
            elif isinstance(pair, Link) and pair.kind == "delta" and pair.low == pair.high:
                ways.append((0, pair))
            else:
                ways.append((2, None))
        return min(ways, key=lambda way: way[0])

    def _candidates(self, node: str, bound: _Bound) -> Iterator[tuple[Numbers, Numbers]]:
        """Rows that the node can have, each beside the partial match that it would extend."""
        words, fits = self._words, self._fits[node]
        cost, link = self._way_to(node, bound)
        self._budget.spend(len(bound[_SENTENCE]))
        if link and cost == 0:
            if link.kind == "head":
                rows = words.heads[bound[link.second]]
            elif node == link.second:
                rows = bound[link.first] + link.low
            else:
                rows = bound[link.second] - link.low
            sources = np.flatnonzero((rows >= 0) & (rows < len(words)))
            rows = rows[sources]
            kept = fits[rows] & (words.sentences[rows] == bound[_SENTENCE][sources])
            yield sources[kept], rows[kept]
            return
        rows = np.flatnonzero(fits)
        keys = (words.heads if link else words.sentences)[rows]
        wanted = bound[link.first if link else _SENTENCE]
        rows, sizes = rows[np.argsort(keys, kind="stable")], np.bincount(keys, minlength=len(words))
        counts, firsts = sizes[wanted], (np.cumsum(sizes) - sizes)[wanted]
        totals = np.cumsum(counts)
        self._budget.spend(len(words) + int(totals[-1]) * len(bound))
        cuts = np.searchsorted(totals, np.arange(_AT_ONCE, totals[-1], _AT_ONCE))
        for some in np.split(np.arange(len(counts)), cuts):
            offsets = firsts[some] - (np.cumsum(counts[some]) - counts[some])
            sources = np.repeat(some, counts[some])
            yield sources, rows[np.repeat(offsets, counts[some]) + np.arange(len(sources))]

    def _checked(self, bound: _Bound, new: str | None) -> _Bound:
        """Apply the clauses that binding the `new` node has made decidable."""
        if new and not new.endswith("$"):
            others = [n for n in bound if n not in (new, _SENTENCE, _ORIGIN) and n[-1] != "$"]
            if others:
                bound = _only(bound, np.all([bound[n] != bound[new] for n in others], axis=0))
        for pair in self.block.of_pairs:
            ends = _ends(pair)
            if (new is None or new in ends) and all(end in bound for end in ends):
                self._budget.spend(len(bound[_SENTENCE]))
                bound = _only(bound, self._between(pair, bound[ends[0]], bound[ends[1]]))
        return bound

    def _between(self, pair: Link | Comparison, first: Numbers, second: Numbers) -> Mask:
        words, verdicts = self._words, np.zeros(0, bool)
        if isinstance(pair, Comparison):
            one, other = words.feature(pair.one.name), words.feature(pair.other.name)
            self._budget.spend(5 * (len(one.values) + len(other.values)))
            shared = Column.of(["", *one.values, *other.values]).codes[1:]
            left, right = shared[one.codes[first]], shared[other.codes[second] + len(one.values)]
            verdicts = (left > 0) & (right > 0) & ((left == right) == pair.equal)
        elif pair.kind == "head":
            verdicts = words.heads[second] == first
        elif pair.kind == "ancestor":
            verdicts = dominates(words, first, second, self._budget)
        elif pair.kind == "crossing":
            verdicts = crossing(words, first, second)
        else:
            distance = second - first if pair.kind == "delta" else np.abs(second - first)
            verdicts = (pair.low <= distance) & (distance <= pair.high)
        return verdicts

    def _all(self, conditions: Iterable[Condition]) -> Mask:
        fits = np.ones(len(self._words), bool)
        for condition in conditions:
            fits &= self._meeting(condition, self._words.feature(condition.name))
        return fits

    def _meeting(self, condition: Condition, column: Column) -> Mask:
        self._budget.spend(len(column.codes))
        return np.array(condition.verdicts(column.values, self._budget))[column.codes]
