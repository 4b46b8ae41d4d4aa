"""The stages of a training run, and the learning rate at each step."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from emenda_parser.settings import TrainingSettings

_WARM_UP = 0.1
_LAST_PACE = 0.6


class Stage(NamedTuple):
    """Each has an optimiser of its own."""

    steps: int
    batches_in_a_step: int
    """Their gradients are found side by side, and added in order."""
    pace: Callable[[int], float]
    """From a step, counted from 1, to the share of the peak rates."""
    rate: float
    row_rate: float
    """For tables of vectors, of which a step moves only the rows that it used."""
    square_decay: float
    tunes_encoders: bool = False
    averages: bool = False
    """Whether it ends with a mean of its weights."""


def plan_stages(settings: TrainingSettings, batches_in_an_epoch: int) -> list[Stage]:
    rate, row_rate = settings.learning_rate, settings.embedding_learning_rate
    if settings.engine == "compact":
        steps = max(settings.min_steps, -(-settings.epochs * batches_in_an_epoch // 2))
        return [Stage(steps, 2, partial(_linear, steps), rate, row_rate, 0.98, averages=True)]
    frozen, tuned = (n * batches_in_an_epoch for n in (settings.frozen_epochs, settings.epochs))
    frozen_pace = partial(_cosine, 0, frozen) if settings.frozen_decay else lambda _: 1.0
    warm_up = min(round(settings.warmup_epochs * batches_in_an_epoch), tuned // 2)
    stages = (
        Stage(frozen, 1, frozen_pace, settings.frozen_learning_rate, row_rate, 0.999),
        Stage(tuned, 1, partial(_cosine, warm_up, tuned), rate, rate, 0.999, tunes_encoders=True),
    )
    return [stage for stage in stages if stage.steps]


def _linear(steps: int, step: int) -> float:
    progress = step / (steps + 1)
    return min(progress / _WARM_UP, 1 - (1 - _LAST_PACE) * (progress - _WARM_UP) / (1 - _WARM_UP))


def _cosine(warm_up: int, steps: int, step: int) -> float:
    if step <= warm_up:
        return step / warm_up
    return (1 + math.cos(math.pi * (step - warm_up) / (steps + 1 - warm_up))) / 2
