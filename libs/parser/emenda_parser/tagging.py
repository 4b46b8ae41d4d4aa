"""Chooses tags and lemmas that agree with each other and with the cells that are kept."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from emenda_parser.advice import OPTIONS, Option, likeliest
from emenda_parser.batching import Batch, Numbers
from emenda_parser.ensemble import Taggers
from emenda_parser.lemma_rules import Rule
from emenda_parser.lemmas import Lemmas
from emenda_parser.manifest import Vocabulary
from emenda_parser.network import Tagger
from emenda_parser.vocabulary import number_labels
from emenda_treebank.sentence import MISSING, Row, compose

_LONGEST_SUFFIX = 20
_CACHED_FORMS = 10_000
# Mild enough for float32 to keep the scores apart if two kept cells bar every UPOS.
_BARRED = -100.0


class Column(NamedTuple):
    """One column of some words."""

    values: NDArray[np.object_]
    confidence: NDArray[np.float32]

    def keep(self, cells: Sequence[str]) -> None:
        given = np.array(cells, object)
        kept = given != MISSING
        self.values[kept], self.confidence[kept] = given[kept], 1


class Labeller:
    """Picks the likeliest of a column's labels, or `default` if the column has none."""

    def __init__(self, labels: Sequence[str], default: str = MISSING) -> None:
        self.labels = labels
        self._names = np.array(labels or [default], object)

    def pick(self, scores: Tensor) -> tuple[Numbers, Column]:
        probabilities = scores.softmax(1).cpu().numpy()
        numbers = probabilities.argmax(1)
        confidence = probabilities[np.arange(len(numbers)), numbers] * np.float32(bool(self.labels))
        return numbers if self.labels else numbers - 1, Column(self._names[numbers], confidence)

    def rank(self, scores: Tensor) -> list[list[Option]]:
        best = scores.softmax(1).topk(min(OPTIONS, len(self.labels)))
        return [
            likeliest((self.labels[number], each) for number, each in zip(*word, strict=True))
            for word in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        ]


class _Pairing:
    """Which of a column's labels were seen with which UPOS, as scores to add.

    Each table has a last row of zeros, which the number -1 of an unknown value selects.
    """

    def __init__(self, seen: Sequence[Sequence[int]], labels: int, device: torch.device) -> None:
        together = torch.zeros(max(len(seen), 1), max(labels, 1), dtype=torch.bool)
        for upos, numbers in enumerate(seen):
            together[upos, list(numbers)] = True
        self.given_upos = self._penalties(together).to(device)  # [UPOS + 1, label]
        self.given_label = self._penalties(together.T).to(device)  # [label + 1, UPOS]

    @staticmethod
    def _penalties(together: Tensor) -> Tensor:
        barred = ~together & together.any(1, keepdim=True)
        return torch.cat([barred, torch.zeros_like(barred[:1])]) * _BARRED


def _by_ending(rules: Sequence[Rule]) -> dict[str, Numbers]:
    """For each ending that a rule replaces, the rules that replace it or a shorter one in it."""
    own: dict[str, list[int]] = {"": []}
    for number, rule in enumerate(rules):
        own.setdefault(rule.old_suffix.lower(), []).append(number)
    return {
        ending: np.array(
            [n for at in range(len(ending) + 1) for n in own.get(ending[at:], ())], int
        )
        for ending in own
    }


class TagChooser:
    def __init__(
        self, tagger: Tagger | Taggers, vocabulary: Vocabulary, device: torch.device
    ) -> None:
        self._tagger = tagger
        self._upos = Labeller(vocabulary.upos)
        self._xpos = Labeller(vocabulary.xpos)
        self._feats = Labeller(vocabulary.feats)
        self._with_xpos = _Pairing(vocabulary.xpos_by_upos, len(vocabulary.xpos), device)
        self._with_feats = _Pairing(vocabulary.feats_by_upos, len(vocabulary.feats), device)
        self._rules = [Rule(*rule) for rule in vocabulary.rules]
        self._rules_by_ending = _by_ending(self._rules)
        self._fitting = lru_cache(_CACHED_FORMS)(self._find_fitting)

    def choose(
        self,
        states: Tensor,
        batch: Batch,
        forms: Sequence[str],
        kept: Sequence[Row] | None,
        lemmas: Lemmas,
    ) -> list[Column]:
        """Lemma, UPOS, XPOS and features."""
        numbers, upos = self._choose_upos(states, batch, kept)
        tagged, xpos_scores, feats_scores = self._given_upos(states, numbers, batch)
        xpos, feats = self._xpos.pick(xpos_scores)[1], self._feats.pick(feats_scores)[1]
        lemma = self._choose_lemmas(tagged, forms, upos.values.tolist(), lemmas)
        if self._upos.labels:
            for column in (lemma, xpos, feats):
                column.confidence[:] *= upos.confidence
        if kept:
            lemma.keep([word.lemma for word in kept])
            xpos.keep([word.xpos for word in kept])
            feats.keep([word.feats for word in kept])
        return [lemma, upos, xpos, feats]

    def rank(
        self,
        states: Tensor,
        batch: Batch,
        words: Sequence[Row],
        upos: Sequence[str],
        lemmas: Lemmas,
    ) -> list[list[list[Option]]]:
        """[column, word]: the likeliest lemmas, UPOS, XPOS and features, given `upos`."""
        numbers = number_labels(upos, self._upos.labels)
        tagged, xpos, feats = self._given_upos(states, numbers, batch)
        tags = self._upos.rank(self._tagger.upos(states))
        rules = self._tagger.rules(tagged).softmax(1).cpu().numpy()
        ranked = []
        for word, tag, other_tags, weights in zip(words, upos, tags, rules, strict=True):
            form = compose(word.form)
            by_rule = lemmas.guess(form, tag, self._by_rule(form, weights), OPTIONS)
            elsewhere = [
                (known[0], known[1] * share)
                for other, share in other_tags
                if (known := lemmas.known(word.form, other))
            ]
            if known := lemmas.known(word.form, tag):
                rest = [(lemma, (1 - known[1]) * share) for lemma, share in by_rule + elsewhere]
                ranked.append(likeliest([known, *rest]))
            else:
                ranked.append(likeliest(by_rule + elsewhere))
        return [ranked, tags, self._xpos.rank(xpos), self._feats.rank(feats)]

    def _given_upos(
        self, states: Tensor, upos: Numbers, batch: Batch
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The input of the lemma rules, and the scores of XPOS and of features."""
        tagged, rows = self._tagger.given(states, upos, batch), batch.tensor(upos)
        return (
            tagged,
            self._tagger.xpos(tagged).add_(self._with_xpos.given_upos[rows]),
            self._tagger.feats(tagged).add_(self._with_feats.given_upos[rows]),
        )

    def _choose_upos(
        self, states: Tensor, batch: Batch, kept: Sequence[Row] | None
    ) -> tuple[Numbers, Column]:
        scores = self._tagger.upos(states)
        if not kept:
            return self._upos.pick(scores)
        xpos = number_labels((word.xpos for word in kept), self._xpos.labels)
        feats = number_labels(
            (None if word.feats == MISSING else word.feats for word in kept), self._feats.labels
        )
        scores += self._with_xpos.given_label[batch.tensor(xpos)]
        scores += self._with_feats.given_label[batch.tensor(feats)]
        _, upos = self._upos.pick(scores)
        upos.keep([word.upos for word in kept])
        return number_labels(upos.values, self._upos.labels), upos

    def _choose_lemmas(
        self, tagged: Tensor, forms: Sequence[str], upos: Sequence[str], lemmas: Lemmas
    ) -> Column:
        found = list(map(lemmas.known, forms, upos))
        unknown = [word for word, lemma in enumerate(found) if lemma is None]
        if unknown and self._rules:
            probabilities = self._tagger.rules(tagged[unknown]).softmax(1).cpu().numpy()
            for word, weights in zip(unknown, probabilities, strict=True):
                form = compose(forms[word])
                guesses = lemmas.guess(form, upos[word], self._by_rule(form, weights), 1)
                found[word] = guesses[0] if guesses else (form, 0.0)
        values, confidence = zip(*[lemma or (MISSING, 0.0) for lemma in found], strict=True)
        return Column(np.array(values, object), np.array(confidence, np.float32))

    def _by_rule(self, form: str, weights: NDArray[np.float32]) -> Iterator[Option]:
        """What each rule that fits makes of a form, the likeliest first."""
        fitting, made = self._fitting(form)
        shares = weights[fitting]
        for place in (-shares).argsort(kind="stable").tolist():
            if place not in made:
                made[place] = self._rules[fitting[place]].apply(form)
            if lemma := made[place]:
                yield lemma, shares.item(place)

    def _find_fitting(self, form: str) -> tuple[Numbers, dict[int, str | None]]:
        """The rules that may fit a form, and a place to remember what each makes of it."""
        lower = form.lower()
        endings = (
            lower[start:] for start in range(max(len(lower) - _LONGEST_SUFFIX, 0), len(lower))
        )
        # The longest ending that some rule replaces decides which of them can fit.
        ending = next((each for each in endings if each in self._rules_by_ending), "")
        return self._rules_by_ending[ending], {}
