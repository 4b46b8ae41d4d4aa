"""Chooses the sentences that promise to teach most for each word that has to be corrected."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf

from emenda_common.stubs.sampling_pb2 import STRATEGY_UNCERTAINTY, Plan
from emenda_treebank.sentence import COLUMNS, Sentence, fold

Confidence = Sequence[Sequence[float]]
"""[word, column], for one sentence."""
_Lessons = list[tuple[str, float]]
"""What a sentence would teach: each trait of its words, and what that is worth if it is new."""

_HEAD, _RELATION = COLUMNS.index("head"), COLUMNS.index("deprel")


def choose(
    sentences: Sequence[Sentence],
    confidence: Sequence[Confidence] | None,
    known: Sequence[Sentence],
    plan: Plan,
) -> list[int]:
    """Places in `sentences`. With no `confidence`, they are chosen by diversity from `known`."""
    traits = [_traits(sentence) for sentence in sentences]
    met: Counter[str] = Counter()
    if confidence is None:
        met.update(trait for sentence in known for word in _traits(sentence) for trait in word)
        counts = Counter(trait for words in traits for word in words for trait in word)
        lessons = [[(t, counts[t] ** 0.5) for word in words for t in word] for words in traits]
    else:
        lessons = [list(_doubts(*each)) for each in zip(traits, confidence, strict=True)]
    discounts = plan.strategy != STRATEGY_UNCERTAINTY

    def worth(index: int) -> float:
        return _worth(lessons[index], met, discounts=discounts) / len(traits[index])

    # A sentence's worth only falls as the batch grows, so only the best needs weighing again.
    queue = sorted((-worth(index), index) for index in range(len(sentences)))
    chosen: list[int] = []
    room = plan.max_words or inf
    while queue and len(chosen) < plan.size:
        _, index = heapq.heappop(queue)
        if len(traits[index]) > room:
            continue
        if queue and (again := (-worth(index), index)) > queue[0]:
            heapq.heappush(queue, again)
            continue
        chosen.append(index)
        room -= len(traits[index])
        met.update(trait for trait, _ in lessons[index])
    return chosen


def _traits(sentence: Sentence) -> list[tuple[str, ...]]:
    """For each word: its form, its ending, and its ending after that of the word before."""
    forms = [fold(word.form) for word in sentence.words]
    return [
        (f"w:{form}", f"s:{form[-3:]}", f"p:{before[-2:]}\t{form[-2:]}")
        for before, form in zip(["", *forms], forms, strict=False)
    ]


def _doubts(traits: Sequence[Sequence[str]], confidence: Confidence) -> Iterator[tuple[str, float]]:
    """A word's traits are worth the chance that its head or relation is wrong."""
    for word, sure in zip(traits, confidence, strict=True):
        for trait in word:
            yield trait, 1 - sure[_HEAD] * sure[_RELATION]


def _worth(lessons: _Lessons, met: Counter[str], *, discounts: bool) -> float:
    """With `discounts`, a trait is worth a half the second time, a third the third, and so on."""
    if not discounts:
        return sum(worth for _, worth in lessons)
    times: dict[str, int] = {}
    total = 0.0
    for trait, worth in lessons:
        times[trait] = count = times.get(trait, met.get(trait, 0)) + 1
        total += worth / count
    return total
