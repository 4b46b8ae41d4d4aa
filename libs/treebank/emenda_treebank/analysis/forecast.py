"""What more annotation would buy, from how earlier models fare on later batches.

Errors are taken to fall as a power of the corrected words. A batch is new to every model before it,
so those can be compared on the same sentences, and how hard the batch is cancels out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emenda_treebank.bootstrap import middle, resampled_sums

_RESAMPLES = 2000
_LUCK = 0.008
"""Trained again, a model's share of errors e varies by about this times the root of e(1 - e)."""
_EXPONENTS = np.linspace(-1, 2, 601)

Floats = NDArray[np.float64]


class Trial(NamedTuple):
    """One batch's sentences, parsed by the first few of the models."""

    words: Floats
    """[sentence]"""
    errors: Floats
    """[sentence, model]"""
    typical: bool = True
    """Whether they were drawn at random. Others show how fast errors fall, but not their level."""


class Curve(NamedTuple):
    """Each array has the estimate first, and then its resamples."""

    words: int
    error: Floats
    """The share of words that a model trained on `words` gets wrong."""
    exponent: Floats

    def gain(self, more_words: float) -> Floats:
        """What the curve promises."""
        gain: Floats = self.error * (1 - (1 + more_words / self.words) ** -self.exponent)
        return gain

    def including(self, share: float, batches: list[Trial], trained_on: list[int]) -> "Curve":
        """With the corrected `share` of the corpus counted in, as if it were still unseen.

        Where a strategy has taken the hard sentences, those that are left to chance are easier than
        the corpus. Each of `batches` is parsed by one model, which had so many words.
        """
        sizes, errors = _sums(batches)
        fall = (self.words / np.array(trained_on)) ** -self.exponent[:, None]
        today = (fall * errors[..., 0]).sum(1) / sizes.sum(1)
        return self._replace(error=(1 - share) * self.error + share * np.minimum(today, 1))

    def next_gain(self, more_words: float) -> Floats:
        """How the next model would differ from the last, with the luck of both."""
        luck = _luck(self.error[:, None], 2, np.random.default_rng(1))
        gain: Floats = self.gain(more_words) + luck[:, 0] - luck[:, 1]
        return gain


def _luck(error: Floats, models: int, rng: np.random.Generator) -> Floats:
    """[sample, model], from [sample, 1]. The estimate has none."""
    luck: Floats = _LUCK * np.sqrt(error * (1 - error)) * rng.normal(size=(len(error), models))
    luck[0] = 0
    return luck


def _sums(trials: list[Trial], models: int = 1) -> tuple[Floats, Floats]:
    """Words as [sample, batch], and errors as [sample, batch, model]."""
    units = np.zeros((sum(len(each.words) for each in trials), len(trials), 1 + models))
    start = 0
    for at, trial in enumerate(trials):
        end, tried = start + len(trial.words), trial.errors.shape[1]
        units[start:end, at, : 1 + tried] = np.column_stack([trial.words, trial.errors])
        start = end
    sums = np.concatenate([units.sum(0)[None], resampled_sums(units, _RESAMPLES)])
    return sums[..., 0], sums[..., 1:]


def fit_curve(trials: list[Trial], trained_on: list[int], words: int) -> Curve:
    """Poisson regression on the log of each model's `trained_on`, with a level for each batch."""
    logs = np.log(np.array(trained_on) / words)
    fall = np.exp(-np.outer(_EXPONENTS, logs))  # [exponent, model]
    sizes, errors = _sums(trials, len(logs))
    tried = np.array([np.arange(len(logs)) < each.errors.shape[1] for each in trials])
    words_tried = sizes[..., None] * tried
    level = errors.sum((1, 2)) / words_tried.sum((1, 2))
    luck = _luck(level[:, None], len(logs), np.random.default_rng(0))
    errors = np.maximum(errors + words_tried * luck[:, None], 0)
    expected = tried @ fall.T  # [batch, exponent]
    likelihood = -np.outer(errors.sum(1) @ logs, _EXPONENTS) - errors.sum(2) @ np.log(expected)
    best = likelihood.argmax(1)
    typical = np.array([each.typical for each in trials])
    error = errors.sum(2) @ typical / np.maximum((sizes * expected.T[best]) @ typical, 1)
    return Curve(words, np.minimum(error, 1), _EXPONENTS[best])


def estimate(samples: Floats) -> tuple[float, list[float]]:
    return float(samples[0]), middle(samples[1:]).tolist()
