"""Plants errors in a treebank: labels swapped for those that a model confuses them with."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from emenda_parser.settings import TrainingSettings
from emenda_parser.training import train
from emenda_treebank.sentence import Sentence

SWAPPED = 0.02
_COLUMNS = ("upos", "deprel")

Confusions = dict[tuple[str, str], Counter[str]]


def confusions(sentences: Sequence[Sentence]) -> Confusions:
    """What a quickly trained model says for each tag and relation, where it is wrong."""
    held_out = sentences[1::2]
    model = train(sentences[::2], TrainingSettings(epochs=8), name="half")
    found: Confusions = {}
    for right, given in zip(
        held_out, model.annotate(s.forms_only() for s in held_out), strict=True
    ):
        for one, other in zip(right.words, given.sentence.words, strict=True):
            for column in _COLUMNS:
                a, b = getattr(one, column), getattr(other, column)
                if a != b and "root" not in (a, b):
                    found.setdefault((column, a), Counter())[b] += 1
    return found


def plant(
    sentences: Sequence[Sentence], confused: Confusions, rng: Random
) -> tuple[list[Sentence], set[tuple[int, int]]]:
    """The sentences with errors, and where those are. Any word is as likely as any other."""
    words = [list(each.words) for each in sentences]
    choices = {
        (number, place): columns
        for number, each in enumerate(words)
        for place, word in enumerate(each)
        if (columns := [c for c in _COLUMNS if (c, getattr(word, c)) in confused])
        and not word.is_punctuation
    }
    places = rng.sample(list(choices), round(SWAPPED * sum(map(len, words))))
    for number, place in places:
        word, column = words[number][place], rng.choice(choices[number, place])
        others = confused[column, getattr(word, column)]
        [label] = rng.choices(list(others), list(others.values()))
        words[number][place] = word._replace(**{column: label, "deps": "_"})
    return [s.with_words(w) for s, w in zip(sentences, words, strict=True)], set(places)
