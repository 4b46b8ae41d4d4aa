"""How each word and phrase was annotated before, and where a new decision differs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from sys import intern
from typing import NamedTuple

from emenda_treebank.alignment import value_of
from emenda_treebank.sentence import MISSING, Sentence, fold

_SHOWN = 4
_EDGE = ""
ROOT = "0"
ELSEWHERE = "…"
# The same form can be two words, so one earlier case alone is no ground for a warning.
_ENOUGH_FOR_A_WORD = 2
_OF_A_WORD = ("lemma", "upos")
_OF_A_PHRASE = ("lemma", "upos", "xpos", "feats", "head", "deprel")

_Key = tuple[str, ...]


class Decision(NamedTuple):
    lemma: str
    upos: str
    xpos: str = ""
    feats: str = ""
    head: str = ""
    """`ROOT`, a neighbour as `-1` or `+1`, or `ELSEWHERE`."""
    deprel: str = ""


class Precedent(NamedTuple):
    decision: Decision
    times: int
    sent_id: str
    """The latest sentence with it."""


class Comparison(NamedTuple):
    """One word against its precedents."""

    phrase: str
    in_phrase: list[Precedent]
    of_word: list[Precedent]
    differs: list[str]
    """The columns whose value no precedent has."""


class Precedents:
    """Corrected sentences by word and by phrase: a word with both its neighbours."""

    def __init__(self) -> None:
        self._cases: dict[_Key, dict[Decision, list[str]]] = defaultdict(dict)
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)
        """How often each UPOS, XPOS, feature and relation is used."""

    def add(self, sent_id: str, sentence: Sentence) -> None:
        for key, decision in _cases(sentence):
            self._cases[key].setdefault(decision, []).append(sent_id)
        self._count(sentence, 1)

    def remove(self, sent_id: str, sentence: Sentence) -> None:
        for key, decision in _cases(sentence):
            self._cases[key][decision].remove(sent_id)
        self._count(sentence, -1)

    def compare(self, sent_id: str, sentence: Sentence) -> Iterator[Comparison]:
        """A sentence is no precedent for itself."""
        cases, words = list(_cases(sentence)), sentence.words
        for place in range(len(words)):
            (word_key, _), (phrase_key, decision) = cases[2 * place : 2 * place + 2]
            of_word, in_phrase = self._find(word_key, sent_id), self._find(phrase_key, sent_id)
            differs = _unheard_of(decision, in_phrase, _OF_A_PHRASE)
            if sum(each.times for each in of_word) >= _ENOUGH_FOR_A_WORD:
                differs |= _unheard_of(decision, of_word, _OF_A_WORD)
            yield Comparison(
                " ".join(word.form for word in words[max(place - 1, 0) : place + 2]),
                in_phrase[:_SHOWN],
                of_word[:_SHOWN],
                [column for column in _OF_A_PHRASE if column in differs],
            )

    def _find(self, key: _Key, own: str) -> list[Precedent]:
        found = [
            Precedent(decision, times, next(each for each in reversed(ids) if each != own))
            for decision, ids in self._cases.get(key, {}).items()
            if (times := len(ids) - ids.count(own))
        ]
        return sorted(found, key=lambda each: -each.times)

    def _count(self, sentence: Sentence, step: int) -> None:
        for word in sentence.words:
            for column in ("upos", "xpos", "deprel"):
                self.labels[column][getattr(word, column)] += step
            for feature in word.feats.split("|"):
                self.labels["feats"][feature] += step


def _cases(sentence: Sentence) -> Iterator[tuple[_Key, Decision]]:
    """For each word, its case as a word and then as the middle of a phrase."""
    words = sentence.words
    forms = [_EDGE, *(intern(fold(word.form)) for word in words), _EDGE]
    for place, word in enumerate(words, 1):
        lemma, upos, xpos, feats, deprel = (
            intern(value_of(word, column))
            for column in ("lemma", "upos", "xpos", "feats", "deprel")
        )
        near = {"0": ROOT, MISSING: MISSING, str(place + 1): "+1"}
        head = near.get(word.head, "-1" if word.head == str(place - 1) else ELSEWHERE)
        yield (forms[place],), Decision(lemma, upos)
        yield tuple(forms[place - 1 : place + 2]), Decision(lemma, upos, xpos, feats, head, deprel)


def _unheard_of(decision: Decision, precedents: list[Precedent], columns: _Key) -> set[str]:
    differs = set()
    for column in columns:
        value, earlier = (
            getattr(decision, column),
            {getattr(p.decision, column) for p in precedents},
        )
        unset = {MISSING} if column != "feats" else set()
        # Where the head lies outside the phrase, the rest of the sentence decides, unless the
        # relation has always been the same.
        outside = column in ("head", "deprel") and all(
            each.head in (ELSEWHERE, ROOT) for each in (decision, *(p.decision for p in precedents))
        )
        settled = len(earlier) == 1 and sum(p.times for p in precedents) >= _ENOUGH_FOR_A_WORD
        outside = outside and not (column == "deprel" and settled)
        if value not in unset and earlier - unset and value not in earlier and not outside:
            differs.add(column)
    return differs
