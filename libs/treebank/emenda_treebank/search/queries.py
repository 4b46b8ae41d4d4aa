"""A request with what its hits are grouped by, run over a corpus."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from emenda_treebank.errors import InputError
from emenda_treebank.search.budget import Budget
from emenda_treebank.search.clauses import LABEL, Feature
from emenda_treebank.search.columns import CELLS, Column
from emenda_treebank.search.conditions import Condition
from emenda_treebank.search.matching import Matches, find_matches
from emenda_treebank.search.metadata import Stretch, metadata_key
from emenda_treebank.search.requests import read_dotted, read_request, resolved
from emenda_treebank.search.scanner import Scanner


class Found(NamedTuple):
    stretch: Stretch
    matches: Matches
    """Those in the chosen group."""
    groups: Column
    """The group of every match, chosen or not."""
    sentence_groups: Column | None
    """That of each sentence, if the grouping is by metadata."""


class Query:
    def __init__(self, text: str, by: str = "", group: str | None = None) -> None:
        """`by` is like `X.lemma`, `e.label` or `decade`. A `group` keeps only its own hits."""
        self.request = read_request(text)
        self.nodes = self.request.pattern.nodes
        self.by = self._read_key(by.strip().removeprefix("meta."))
        self._group = group if self.by else None
        self._features = self.request.features() - {*CELLS, "1", "2"}
        self._metadata = {each.name for each in self.request.of_metadata()}
        self._word_values = _spelt_out(self.request.of_words())
        self._metadata_values = _spelt_out(self.request.of_metadata())
        if isinstance(self.by, Feature) and self.by.name not in (*CELLS, "1", "2"):
            self._features.add(self.by.name)
        elif isinstance(self.by, str):
            self._metadata.add(self.by)

    def run(self, stretches: Iterable[Stretch]) -> Iterator[Found]:
        budget = Budget()
        for stretch in stretches:
            matches, of_sentences = find_matches(self.request, stretch, budget), None
            if isinstance(self.by, Feature):
                column = stretch.words.feature(self.by.name)
                rows = matches.rows[:, self.nodes.index(self.by.node)]
                groups = Column(column.codes[rows], column.values)
            elif self.by:
                of_sentences = stretch.metadata(self.by)
                groups = Column(of_sentences.codes[matches.sentences], of_sentences.values)
            else:
                groups = Column.of([])
            if self._group is not None:
                kept = np.array([each == self._group for each in groups.values])[groups.codes]
                matches = Matches(matches.sentences[kept], matches.rows[kept], matches.searched)
            self._features = {n for n in self._features if not any(stretch.words.feature(n).values)}
            self._metadata = {n for n in self._metadata if not any(stretch.metadata(n).values)}
            self._word_values = _absent(self._word_values, stretch.words.feature)
            self._metadata_values = _absent(self._metadata_values, stretch.metadata)
            yield Found(stretch, matches, groups, of_sentences)

    def notes(self) -> list[str]:
        """After `run`: the names and values that nothing in the corpus has, perhaps misspelt."""
        return [
            *(f"No word has the feature `{name}`." for name in sorted(self._features)),
            *(f"No document or sentence has a `{name}`." for name in sorted(self._metadata)),
            *(
                f"No word has {_written(each)}."
                for each in self._word_values
                if each.name not in self._features
            ),
            *(
                f"No document or sentence has {_written(each)}."
                for each in self._metadata_values
                if each.name not in self._metadata
            ),
        ]

    def _read_key(self, by: str) -> Feature | str | None:
        if "." not in by:
            return metadata_key(by) or None
        try:
            scanner = Scanner(by)
            names = read_dotted(scanner)
            if not scanner.ended:
                raise scanner.fault("give one feature, such as X.lemma.")
            return resolved(scanner, 0, *names, self.nodes, self.request.pattern.edges)
        except InputError as error:
            cause = str(error).split(": ", 1)[-1]
            raise InputError(f"Cannot group by {by[:100]!r}: {cause}") from None


def _spelt_out(conditions: Iterable[Condition]) -> list[Condition]:
    """Each list of values once, whether it is asked for or ruled out."""
    listed = (each for each in conditions if each.values and each.operator in ("=", "<>"))
    return list(dict.fromkeys(Condition(each.name, "=", each.values) for each in listed))


def _absent(conditions: Iterable[Condition], column: Callable[[str], Column]) -> list[Condition]:
    return [each for each in conditions if each.values.isdisjoint(column(each.name).values)]


def _written(condition: Condition) -> str:
    name = {"1": LABEL, "2": "subtype"}.get(condition.name, condition.name)
    return f"the {name} " + " or ".join(f"`{value}`" for value in sorted(condition.values))
