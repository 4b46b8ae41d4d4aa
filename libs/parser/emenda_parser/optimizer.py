"""AdamW (Loshchilov and Hutter, 2019). `torch.optim` takes seconds to import what it needs."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor

_MEAN_DECAY = 0.9
_ROW_SQUARE_DECAY = 0.98
_EPSILON = 1e-8


class Adam:
    """Rows with a sparse gradient move only when they are used, without momentum or decay."""

    def __init__(
        self, weights: Mapping[str, Tensor], weight_decay: float, square_decay: float
    ) -> None:
        self.weights = weights
        self.means = {name: torch.zeros_like(each) for name, each in weights.items()}
        self.squares = {name: torch.zeros_like(each) for name, each in weights.items()}
        self._weight_decay = weight_decay
        self._square_decay = square_decay

    @torch.no_grad()
    def step(
        self, gradients: Sequence[Sequence[Tensor]], step: int, rate: float, row_rate: float
    ) -> None:
        """Apply the sum of several batches' gradients, each in the order of `weights`.

        `step` counts from 1.
        """
        correction = (1 - self._square_decay**step) ** 0.5 / (1 - _MEAN_DECAY**step)
        for (name, weights), first, *others in zip(self.weights.items(), *gradients, strict=True):
            gradient: Tensor = sum(others, start=first)
            mean, square = self.means[name], self.squares[name]
            if gradient.is_sparse:
                _step_rows(weights, gradient.coalesce(), square, row_rate)
                continue
            mean.lerp_(gradient, 1 - _MEAN_DECAY)
            square.lerp_(gradient.square(), 1 - self._square_decay)
            if self._weight_decay:
                weights.mul_(1 - rate * self._weight_decay)
            weights.addcdiv_(mean, square.sqrt().add_(_EPSILON), value=-rate * correction)


def _step_rows(weights: Tensor, gradient: Tensor, squares: Tensor, rate: float) -> None:
    rows, values = gradient.indices()[0], gradient.values()
    square = squares.index_select(0, rows).lerp_(values.square(), 1 - _ROW_SQUARE_DECAY)
    squares.index_copy_(0, rows, square)
    rate *= (1 - _ROW_SQUARE_DECAY) ** 0.5
    weights.index_add_(0, rows, values / square.sqrt_().add_(_EPSILON), alpha=-rate)
