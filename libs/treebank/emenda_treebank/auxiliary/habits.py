"""How a treebank annotates each word and each construction, as counts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from emenda_treebank.labels import read_features
from emenda_treebank.sentence import MISSING, Row, Sentence, compose, fold

DIRECTION = "direction"
"""Counted like a column: on which side of its head a word stands."""

Conditions = tuple[tuple[str, str], ...]

_FUNCTION_TAGS = {"ADP", "ADV", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"}
_DIRECTED = {"appos", "cc", "compound", "conj", "fixed", "flat", "list", "parataxis"}
_GOVERNED = ("VerbForm", "Case")


class Context(NamedTuple):
    """What is counted, a column or a feature's name, and among which words."""

    subject: str
    conditions: Conditions = ()


class Habits:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.counts: defaultdict[Context, Counter[str]] = defaultdict(Counter)
        self._forms: defaultdict[tuple[Context, str], Counter[str]] = defaultdict(Counter)
        self._sizes: Counter[Conditions] = Counter()
        for sentence in sentences:
            words = {word.id: word for word in sentence.words}
            # Without features anywhere in it, a sentence says nothing of which ones are absent.
            featured = any(word.feats != MISSING for word in words.values())
            for word in words.values():
                self._add(word, words.get(word.head), featured=featured)

    def values(self, context: Context) -> Counter[str]:
        """For a feature, the words without it count as `_`."""
        counts = Counter(self.counts.get(context, ()))
        if is_feature(context.subject):
            counts[MISSING] = self._sizes[context.conditions] - counts.total()
        return +counts

    def examples(self, context: Context, value: str) -> list[str]:
        return [form for form, _ in self._forms.get((context, value), Counter()).most_common(3)]

    def _add(self, word: Row, head: Row | None, *, featured: bool) -> None:
        form, features = fold(word.form), read_features(word.feats)
        tag, lemma = ("upos", word.upos), ("lemma", fold(word.lemma))

        def count(
            subject: str, value: str, *conditions: tuple[str, str], shown: str = form
        ) -> None:
            if value != MISSING and all(each != MISSING for _, each in conditions):
                self.counts[context := Context(subject, conditions)][value] += 1
                self._forms[context, value][shown] += 1

        for column in ("upos", "xpos", "deprel"):
            count(column, getattr(word, column))
        count("upos", word.upos, lemma if word.lemma != MISSING else ("form", form))
        count("lemma", compose(word.lemma), ("form", form))
        groups: list[Conditions] = [(), (tag,)]
        if word.upos in _FUNCTION_TAGS:
            groups.append((lemma, tag))
        if "VerbForm" in features:
            groups.append((("feats", f"VerbForm={features['VerbForm']}"),))
        for conditions in groups if featured else ():
            self._sizes[conditions] += 1
            for name, value in features.items():
                count(name, f"{name}={value}", *conditions)
        if head is None:
            return
        after = int(word.id) > int(head.id)
        pair = f"{fold(head.form)} … {form}" if after else f"{form} … {fold(head.form)}"
        kind = [("feats", f"{name}={features[name]}") for name in _GOVERNED if name in features]
        if word.deprel != "conj":  # any word can be coordinated, as often as the genre likes
            count("deprel", word.deprel, lemma, shown=pair)
            count("deprel", word.deprel, tag, *kind[:1], ("head_upos", head.upos), shown=pair)
        if word.deprel.partition(":")[0] in _DIRECTED:
            side = "after its head" if after else "before its head"
            count(DIRECTION, side, ("deprel", word.deprel), shown=pair)


def is_feature(subject: str) -> bool:
    return subject not in ("upos", "xpos", "deprel", "lemma", DIRECTION)
