"""Rules that turn a form into its lemma by changing its case and its ends."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

from emenda_parser.manifest import Casing
from emenda_treebank.sentence import compose

_MIN_STEM = 2
_LONGEST_COMPARED = 100


class Rule(NamedTuple):
    casing: Casing
    old_prefix: str = ""
    new_prefix: str = ""
    old_suffix: str = ""
    new_suffix: str = ""

    def apply(self, form: str) -> str | None:
        """The lemma of a composed form, or None if the form lacks the ends or a stem to keep."""
        text = _recase(form, self.casing)
        if not (text.endswith(self.old_suffix) and text.startswith(self.old_prefix)):
            return None
        stem = text[len(self.old_prefix) : len(text) - len(self.old_suffix)]
        if stem != text and len(stem) < _MIN_STEM:
            return None
        if self.old_prefix and not self.new_prefix and unicodedata.combining(stem[0]):
            return None
        lemma = self.new_prefix + stem + self.new_suffix
        return compose(lemma) if lemma == lemma.strip() else None


UNCHANGED = Rule("keep")


@lru_cache(maxsize=2**16)
def find_rule(form: str, lemma: str) -> Rule | None:
    """The rule that keeps most of a composed form. None if the lemma is another word altogether."""
    casings: tuple[Casing, ...] = ("lower",) if lemma == lemma.lower() else ("keep", "title")
    best, longest = None, 0
    for casing in casings:
        text = _recase(form, casing)
        if lemma.startswith(text):
            start, lemma_start, size = 0, 0, len(text)
        else:
            pair = text[:_LONGEST_COMPARED], lemma[:_LONGEST_COMPARED]
            start, lemma_start, size = _longest_shared(*pair)
        if size > longest:
            prefixes = text[:start], lemma[:lemma_start]
            suffixes = text[start + size :], lemma[lemma_start + size :]
            best, longest = Rule(casing, *prefixes, *suffixes), size
    # A rule that writes more than it keeps would hand one word's lemma to another.
    if best is None or 2 * longest < len(lemma) - 1 or best.apply(form) != lemma:
        return None
    return best


def _longest_shared(text: str, lemma: str) -> tuple[int, int, int]:
    """Where the first of their longest common stretches begins in each, and its length."""
    best, size = 0, 0
    for start in range(len(text)):
        while start + size < len(text) and text[start : start + size + 1] in lemma:
            best, size = start, size + 1
    return best, lemma.find(text[best : best + size]), size


def _recase(form: str, casing: Casing) -> str:
    if casing == "keep":
        return form
    return compose(form.lower() if casing == "lower" else form.capitalize())
