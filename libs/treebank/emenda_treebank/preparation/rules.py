"""Applies a corpus's rules to sentences, and counts what they change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from emenda_treebank.labels import read_features, write_features
from emenda_treebank.preparation.numerals import STOPS, read_numeral, write_numeral
from emenda_treebank.preparation.records import replaced, with_cells
from emenda_treebank.preparation.settings import PreparationSettings
from emenda_treebank.sentence import MISSING, Row, Sentence, fold

NUMERALS, LEMMAS, DOUBTFUL = "numerals", "lemmas", "doubtful"
_MOST_PARTS = 8
Effect = tuple[str, str, str]
"""The rule, the word's form, and the lemma that it gets or, if it is `DOUBTFUL`, would get."""


class Rules:
    """No rule changes a form, so the scribe's spelling and the sentence's text stay."""

    def __init__(self, settings: PreparationSettings) -> None:
        self._settings = settings
        self._features = read_features(settings.numeral_features)
        self._numerals = set(map(fold, settings.numerals))
        self._not_numerals = set(map(fold, settings.not_numerals))
        self._lemmas = {fold(old): new for old, new in sorted(settings.lemmas.items())}
        self._may_apply = lru_cache(1 << 18)(self._concerns)

    def __bool__(self) -> bool:
        return self._settings.roman_numerals or bool(self._lemmas)

    def apply(self, sentence: Sentence) -> tuple[Sentence, dict[int, Effect]]:
        """The effects are by each word's place. A word that was prepared before stays as it is."""
        words, effects = list(sentence.words), {}
        for place, word in enumerate(sentence.words):
            if not self._may_apply(word.form, word.lemma) or replaced(word):
                continue
            rule, cells = self._rule_for(
                word, _between_stops(words, place) or _is_a_part(words, place)
            )
            if rule != DOUBTFUL:
                words[place] = with_cells(word, cells)
            if rule == DOUBTFUL or words[place] is not word:
                effects[place] = (rule, word.form, cells["lemma"])
        return sentence.with_words(words) if effects else sentence, effects

    def _concerns(self, form: str, lemma: str) -> bool:
        numeral = self._settings.roman_numerals and read_numeral(form) is not None
        return numeral or self._regular(form, lemma) is not None

    def _regular(self, form: str, lemma: str) -> str | None:
        return self._lemmas.get(fold(form if lemma == MISSING else lemma))

    def _rule_for(self, word: Row, set_off: bool) -> tuple[str, dict[str, str]]:
        if lemma := self._regular(word.form, word.lemma):
            return LEMMAS, {"lemma": lemma}
        form = fold(word.form)
        barred = {form, f".{form}." if set_off else form} & self._not_numerals
        if barred or word.upos not in (MISSING, "NUM") or not (numeral := read_numeral(word.form)):
            return NUMERALS, {}
        lower = write_numeral(numeral.value)
        styles = {"lower": lower, "upper": lower.upper(), "digits": str(numeral.value)}
        attested = word.upos == "NUM" or set_off or form in self._numerals
        return DOUBTFUL if numeral.doubtful and not attested else NUMERALS, {
            "lemma": styles[self._settings.numeral_lemma],
            "upos": "NUM",
            "feats": write_features(read_features(word.feats) | self._features),
        }


def _between_stops(words: Sequence[Row], place: int) -> bool:
    """`.vi.` where the stops are words of their own. In `d.c.`, they are an abbreviation's."""
    if not 0 < place < len(words) - 1:
        return False
    before, word, after = words[place - 1 : place + 2]
    joined = not before.space_after and not word.space_after
    opens = place == 1 or words[place - 2].space_after
    return joined and opens and before.form in STOPS and after.form in STOPS


def _is_a_part(words: Sequence[Row], place: int) -> bool:
    """Of a numeral such as `M.CCC.XL`, in words of its own. Two could be `d.xii`, twelve pence."""

    def joined(first: int) -> bool:
        if not 0 <= first < len(words) - 2:
            return False
        word, stop, following = words[first : first + 3]
        tight = stop.form in STOPS and not (word.space_after or stop.space_after)
        return tight and bool(read_numeral(word.form) and read_numeral(following.form))

    first = last = place
    while place - first < 2 * _MOST_PARTS and joined(first - 2):
        first -= 2
    while last - place < 2 * _MOST_PARTS and joined(last):
        last += 2
    whole = read_numeral("".join(word.form for word in words[first : last + 1]))
    return last - first >= 4 and whole is not None and not whole.doubtful


class Tally:
    """How often each rule gave each form each lemma."""

    def __init__(self) -> None:
        self.by_rule: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, effects: Iterable[Effect]) -> None:
        for rule, form, lemma in effects:
            self.by_rule[rule][form, lemma] += 1
