"""What is known of a word without the network: its corrected lemmas and its lexicon entries."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple

from emenda_parser.advice import Option
from emenda_parser.analogy import Analogy, Known
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.sentence import MISSING, Row, Sentence, compose, fold

# How far each source is trusted. The network's own doubt about the tag multiplies these.
_CORRECTED = 0.99
_LISTED = 0.9
_LISTED_WITH_ANOTHER_TAG = 0.7
_CACHED_LEMMAS = 100_000


def taught_lemmas(sentence: Sentence) -> Iterator[str | None]:
    """Each word's composed lemma, or None where it is missing or belongs to another spelling."""
    words = sentence.words
    split = {word.head for word in words if _continues_a_word(word)}
    for word in words:
        misspelt = word.id in split or _continues_a_word(word) or "Typo=Yes" in word.feats
        yield None if misspelt or word.lemma == MISSING else compose(word.lemma)


def _continues_a_word(word: Row) -> bool:
    return word.deprel.partition(":")[0] == "goeswith"


def commonest_lemmas(sentences: Sequence[Sentence]) -> tuple[tuple[str, str, str], ...]:
    """Form, UPOS and their commonest lemma, the best attested first."""
    counts = Counter(
        (compose(word.form), word.upos, lemma)
        for sentence in reversed(sentences)  # so that the later correction wins a tie
        for word, lemma in zip(sentence.words, taught_lemmas(sentence), strict=True)
        if lemma
    )
    best: dict[tuple[str, str], str] = {}
    for (form, upos, lemma), _ in counts.most_common():
        best.setdefault((form, upos), lemma)
    return tuple((form, upos, lemma) for (form, upos), lemma in best.items())


class Lemmas(NamedTuple):
    """`KnownWords.lemma` and `KnownWords.guess`, for one stream of sentences with one lexicon."""

    known: Callable[[str, str], Option | None]
    guess: Callable[[str, str, Iterable[Option], int], list[Option]]


class KnownWords:
    """A model's corrections and lexicon."""

    def __init__(
        self,
        lexicon: Sequence[tuple[str, str, str]],
        lemmas: Sequence[tuple[str, str, str]] = (),
        *,
        analogy: bool = False,
    ) -> None:
        corrected = (Known(form, upos, lemma, False) for form, upos, lemma in lemmas)
        listed = (Known(form, upos, lemma, True) for form, lemma, upos in lexicon)
        self._analogy = Analogy(chain(corrected, listed)) if analogy else None
        self._lexicon = Lexicon(Entry(*row) for row in lexicon)
        self._exact = {(form, upos): lemma for form, upos, lemma in lemmas}
        self._folded = {(fold(form), upos): lemma for form, upos, lemma in lemmas[::-1]}

    def entries(self, form: str, newer: Lexicon | None) -> Sequence[Entry]:
        return self._lexicon_for(form, newer).entries(form)

    def lemma(self, form: str, upos: str, newer: Lexicon | None) -> tuple[str, float] | None:
        """The lemma of a form with this tag, and the confidence in it."""
        form = compose(form)
        for tag in (upos, MISSING):
            if lemma := self._exact.get((form, tag)):
                return lemma, _CORRECTED
            if lemma := self._folded.get((fold(form), tag)):
                return self._capitalise(lemma, form, upos), _CORRECTED
        entry = self._lexicon_for(form, newer).best(form, upos)
        if entry is None or entry.lemma == MISSING:
            return None
        lemma = compose(entry.lemma)
        if compose(entry.form) != form:
            lemma = self._capitalise(lemma, form, upos)
        return lemma, _LISTED if entry.upos in (upos, MISSING) else _LISTED_WITH_ANOTHER_TAG

    def guess(
        self, form: str, upos: str, by_rule: Iterable[Option], wanted: int, newer: Lexicon | None
    ) -> list[Option]:
        """The likeliest lemmas of a composed form, given what the rules make of it."""
        if not self._analogy:
            return list(islice(by_rule, wanted))

        def trusts(word: Known) -> bool:  # an entry that is withheld must not help by analogy
            return not word.listed or bool(self.entries(word.form, newer))

        return self._analogy.weigh(form, upos, by_rule, wanted, trusts)

    def with_lexicon(self, newer: Lexicon | None) -> Lemmas:
        known = lru_cache(_CACHED_LEMMAS)(partial(self.lemma, newer=newer))
        return Lemmas(known, partial(self.guess, newer=newer))

    def _capitalise(self, lemma: str, form: str, upos: str) -> str:
        """For a lemma that was found under the form in another case."""
        return self._analogy.capitalise(lemma, form, upos) if self._analogy else lemma

    def _lexicon_for(self, form: str, newer: Lexicon | None) -> Lexicon:
        """A newer lexicon speaks for each form that it lists."""
        return newer if newer is not None and newer.speaks_for(form) else self._lexicon
