"""Logistic regression that starts from a rule's answer, and leaves it only on evidence."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

Weights = Mapping[str, float]

_STEPS = 120
_NEGLIGIBLE = 0.01


class Example(NamedTuple):
    features: list[str]
    prior: float
    """The rule's log-odds."""
    answer: bool


def log_odds(weights: Weights, features: Iterable[str], prior: float) -> float:
    return prior + sum([weights.get(feature, 0.0) for feature in features])


def fit(examples: Iterable[Example], *, penalty: float) -> dict[str, float]:
    """Minimise the log loss plus `penalty` times half the squared weights.

    Every step sees all examples, so neither their order nor a seed matters.
    """
    import numpy as np  # splitting by the rules or by a trained splitter does without it

    index: dict[str, int] = {}
    cells: list[int] = []
    sizes, priors, answers = [], [], []
    for features, prior, answer in examples:
        cells += [index.setdefault(feature, len(index)) for feature in features]
        sizes.append(len(features))
        priors.append(prior)
        answers.append(answer)
    if not index:
        return {}
    columns, offsets, targets = np.array(cells), np.array(priors), np.array(answers)
    starts = np.cumsum(sizes) - sizes
    # The loss curves by at most a quarter, so a step of this size can never overshoot.
    rate = 1 / (np.bincount(columns, np.repeat(sizes, sizes)) / 4 + penalty)
    weights = ahead = np.zeros(len(index))
    for step in range(_STEPS):  # Nesterov's accelerated descent
        scores = offsets + np.add.reduceat(ahead[columns], starts)
        errors = (1 + np.tanh(scores / 2)) / 2 - targets
        gradient = np.bincount(columns, np.repeat(errors, sizes)) + penalty * ahead
        weights, before = ahead - rate * gradient, weights
        ahead = weights + step / (step + 3) * (weights - before)
    pairs = zip(index, weights.tolist(), strict=True)
    return {feature: round(weight, 3) for feature, weight in pairs if abs(weight) > _NEGLIGIBLE}
