"""The bootstrap (Efron 1979), for statistics that are functions of sums over sentences."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 10_000
_DRAWS_AT_ONCE = 500_000


def resampled_sums(units: NDArray[Any], resamples: int = RESAMPLES) -> NDArray[np.float64]:
    """[resample, ...] from [unit, ...]. Equally many units are always drawn alike."""
    size, rng = len(units), np.random.default_rng(0)
    flat, step = units.reshape(size, -1).astype(float), max(_DRAWS_AT_ONCE // size, 1)
    sums = []
    for start in range(0, resamples, step):
        rows = min(step, resamples - start)
        drawn = rng.integers(size, size=(rows, size)) + size * np.arange(rows)[:, None]
        times = np.bincount(drawn.ravel(), minlength=rows * size).reshape(rows, size)
        sums.append(times.astype(float) @ flat)
    return np.concatenate(sums).reshape(resamples, *units.shape[1:])


def middle(resampled: NDArray[np.float64]) -> NDArray[np.float64]:
    """The ends of the 95% percentile interval: [2, ...]."""
    return np.quantile(resampled, [0.025, 0.975], axis=0)
