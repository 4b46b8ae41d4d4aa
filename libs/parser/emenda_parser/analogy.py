"""Lemmas by analogy with the words that a model knows."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from emenda_parser.advice import Option
from emenda_treebank.sentence import MISSING, compose, fold

# How much likelier a rule becomes if what it gives is some known word's lemma.
_KNOWN = 100
_KNOWN_WITH_ANOTHER_TAG = 10
# A known form that begins alike offers its lemma, with less weight for each letter left over.
_RELATIVE = 3
_OWN_LETTER = 0.4
_OTHER_LETTER = 0.7
_SHARED_LETTERS = 4
_NEIGHBOURS = 2
_CACHED_FORMS = 10_000


class Known(NamedTuple):
    form: str
    upos: str
    lemma: str
    listed: bool
    """Whether it is the lexicon's, rather than a correction."""


Trusts = Callable[[Known], bool]


class Analogy:
    def __init__(self, words: Iterable[Known]) -> None:
        """Of two words with the same form and tag, the first counts."""
        self._by_form: dict[str, dict[str, Known]] = defaultdict(dict)  # by UPOS first
        self._by_lemma: dict[str, list[Known]] = defaultdict(list)
        capitals: Counter[str] = Counter()
        for word in words:
            if word.lemma != MISSING:
                self._by_form[word.upos].setdefault(fold(word.form), word)
                self._by_lemma[fold(word.lemma)].append(word)
            if not word.listed and word.form[:1].isupper():
                capitals[word.upos] += 1 if word.lemma[:1].isupper() else -1
        self._forms = {upos: sorted(forms) for upos, forms in self._by_form.items()}
        self._keep_their_capital = set(+capitals)
        self._relatives = lru_cache(_CACHED_FORMS)(self._find_relatives)

    def capitalise(self, lemma: str, form: str, upos: str) -> str:
        """Give a lemma the form's capital, if most corrected words with that tag keep theirs."""
        if upos in self._keep_their_capital and form[:1].isupper():
            return compose(lemma[:1].title() + lemma[1:])
        return lemma

    def weigh(
        self, form: str, upos: str, by_rule: Iterable[Option], wanted: int, trusts: Trusts
    ) -> list[Option]:
        """The likeliest lemmas of an unknown form. `by_rule` has the likeliest first."""
        weights: dict[str, float] = {}
        spellings: dict[str, str] = {}
        unread, best = 1.0, 0.0
        for lemma, share in by_rule:
            if len(weights) >= wanted and share * _KNOWN <= best:
                break
            if (key := fold(lemma)) not in weights:
                alike = self._by_lemma.get(key)
                weights[key] = weight = share * _gain(alike, upos, trusts) if alike else share
                spellings[key] = lemma
                unread, best = unread - share, max(best, weight)
        for relative, weight in self._relatives(form, upos):
            if trusts(relative):
                key = fold(relative.lemma)
                spellings.setdefault(key, self.capitalise(relative.lemma, form, upos))
                weights[key] = weights.get(key, 0) + weight
        total = sum(weights.values()) + max(unread, 0)
        ranked = sorted(weights, key=lambda key: -weights[key])[:wanted]
        return [(spellings[key], weights[key] / total) for key in ranked]

    def _find_relatives(self, form: str, upos: str) -> list[tuple[Known, float]]:
        folded, forms, found = fold(form), self._forms.get(upos, []), []
        place = bisect(forms, folded)
        for other in forms[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]:
            shared = sum(takewhile(bool, map(eq, other, folded)))
            if shared >= _SHARED_LETTERS:
                own, others = len(folded) - shared, len(other) - shared
                weight = _RELATIVE * _OWN_LETTER**own * _OTHER_LETTER**others
                found.append((self._by_form[upos][other], weight))
        return found


def _gain(with_that_lemma: Sequence[Known], upos: str, trusts: Trusts) -> int:
    gain = 1
    for word in filter(trusts, with_that_lemma):
        if word.upos == upos:
            return _KNOWN
        gain = _KNOWN_WITH_ANOTHER_TAG
    return gain
