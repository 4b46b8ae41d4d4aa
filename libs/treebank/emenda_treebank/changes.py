"""The correction rate: how much of a pre-annotation the annotator changed."""

from collections import Counter
from collections.abc import Iterable, Iterator

from emenda_treebank.alignment import paired, value_of
from emenda_treebank.sentence import COLUMNS, Sentence

HEAD_OR_RELATION = "head_or_relation"
RATES = (HEAD_OR_RELATION, *COLUMNS, "any")


def correction_rates(pairs: Iterable[tuple[Sentence, Sentence]]) -> dict[str, float]:
    """The share of corrected words that differ from what was shown, for each of `RATES`."""
    changes: Counter[str] = Counter()
    words = 0
    for shown, corrected in pairs:
        for columns in changed_columns(shown, corrected):
            words += 1
            changes.update(columns)
            changes["any"] += bool(columns)
            changes[HEAD_OR_RELATION] += "head" in columns or "deprel" in columns
    return {rate: changes[rate] / (words or 1) for rate in RATES}


def changed_columns(shown: Sentence, corrected: Sentence) -> Iterator[list[str]]:
    """For each corrected word, the columns that changed.

    A word made by splitting or merging has changed in all. Heads are compared as words, not as
    numbers, so that renumbering changes nothing.
    """
    for earlier, word in paired(shown, corrected):
        yield [
            name
            for name in COLUMNS
            if not earlier or value_of(earlier, name) != value_of(word, name)
        ]
