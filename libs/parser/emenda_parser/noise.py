"""The random choices of one training batch."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class Noise:
    """Depends on the seed and the batch's number alone, so a resumed run makes the same choices."""

    def __init__(self, seed: int, batch: int, dropout: float) -> None:
        self._rng = np.random.default_rng([seed, 1, batch])
        self._threshold = round(256 * dropout)

    def chance(self, *shape: int) -> NDArray[np.float32]:
        return self._rng.random(shape, dtype=np.float32)

    def seed(self) -> int:
        return int(self._rng.integers(2**63))

    def drop(self, values: Tensor) -> Tensor:
        # One random byte a unit costs a fraction of torch's own dropout on a CPU.
        count = values.numel()
        draws = self._rng.bit_generator.random_raw(count // 8 + 1).view(np.uint8)[:count]
        scale = (draws >= self._threshold) * np.float32(256 / (256 - self._threshold))
        return values * torch.from_numpy(scale).view(values.shape).to(values.device)


def drop(values: Tensor, noise: Noise | None) -> Tensor:
    """Dropout in training, and nothing in prediction."""
    return values if noise is None else noise.drop(values)
