"""Says which language a lemma belongs to: by reference word lists or, failing those, by a guess."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from math import ceil, log
from typing import NamedTuple

from emenda_treebank.sentence import fold

INDETERMINATE = "indeterminate"
ODDS = 20
"""How many times likelier than the next language a guess must be."""

_ORDER = 4
_LEARNED_WORDS = 30_000
_EDGE = "\n"


class Label(NamedTuple):
    language: str
    guessed: bool


def stored_words(words: Iterable[str]) -> bytes:
    """A word list as `Labeller` takes it."""
    return "".join(f"{word}\n" for word in sorted(set(map(fold, words)))).encode()


class Labeller:
    """From pairs of a label and a stored list. The first list that has a lemma labels it."""

    def __init__(self, lists: Sequence[tuple[str, bytes]]) -> None:
        self._words: dict[str, set[str]] = {}
        self._listed: dict[str, str] = {}
        for language, content in lists:
            words = content.decode().split("\n")[:-1]
            self._words.setdefault(language, set()).update(words)
            self._listed = dict.fromkeys(words, language) | self._listed
        self._guess = lru_cache(1 << 18)(self._likeliest)

    def label(self, lemma: str) -> Label:
        word = fold(lemma)
        if language := self._listed.get(word):
            return Label(language, guessed=False)
        if len(self._words) > 1 and (language := self._guess(word)):
            return Label(language, guessed=True)
        return Label(INDETERMINATE, guessed=False)

    @cached_property
    def _spellings(self) -> dict[str, "_Spelling"]:
        return {language: _Spelling(words) for language, words in self._words.items()}

    def _likeliest(self, word: str) -> str | None:
        grams = _grams(word)
        (best, language), (second, _), *_ = sorted(
            ((sum(map(each.score, grams)), name) for name, each in self._spellings.items()),
            reverse=True,
        )
        # Between two languages that could not have written a word, the odds mean nothing.
        spellable = any(map(str.isalpha, word)) and self._spellings[language].letters >= set(word)
        return language if spellable and best - second >= log(ODDS) else None


class _Spelling:
    """A character n-gram model of a language's words, with Witten-Bell smoothing."""

    def __init__(self, words: set[str]) -> None:
        sample = sorted(words)[:: max(ceil(len(words) / _LEARNED_WORDS), 1)]
        self.letters = set("".join(words))
        self._counts: Counter[str] = Counter()
        for gram, count in Counter(gram for word in sample for gram in _grams(word)).items():
            for start in range(_ORDER):
                self._counts[gram[start:]] += count
        self._contexts: dict[str, tuple[int, int]] = {}
        for gram, count in self._counts.items():
            total, kinds = self._contexts.get(gram[:-1], (0, 0))
            self._contexts[gram[:-1]] = (total + count, kinds + 1)
        self.score = lru_cache(1 << 18)(self._log_probability)

    def _log_probability(self, gram: str) -> float:
        """Of the last character, after the others."""
        probability = 1 / (len(self.letters) + 2)
        for start in reversed(range(_ORDER)):
            if (seen := self._contexts.get(gram[start:-1])) is None:
                break
            total, kinds = seen
            probability = (self._counts.get(gram[start:], 0) + kinds * probability) / (
                total + kinds
            )
        return log(probability)


def _grams(word: str) -> list[str]:
    padded = _EDGE * (_ORDER - 1) + word + _EDGE
    return [padded[start : start + _ORDER] for start in range(len(word) + 1)]
