"""A running mean of the weights, which training ends with in the place of the last ones.

The rate stays high to the end, and the mean takes the noise out (Izmailov et al., 2018, "Averaging
Weights Leads to Wider Optima and Better Generalization").
"""

from collections.abc import Mapping

import torch
from torch import Tensor

# The mean is of about this many moments, so its cost does not grow with the steps.
_MOMENTS = 100
# A moment's weight grows with the fifth power of its number: the last third has 90% of the say.
_RECENCY = 6


class Average:
    def __init__(self, weights: Mapping[str, Tensor], steps: int) -> None:
        self.means = {name: each.detach().clone() for name, each in weights.items()}
        self._weights = weights
        self._steps = steps

    @torch.no_grad()
    def note(self, step: int) -> None:
        """Call after each step, counted from 1. After the last, the weights become their mean."""
        stride = max(1, self._steps // _MOMENTS)
        if (self._steps - step) % stride:
            return
        for name, weights in self._weights.items():
            self.means[name].lerp_(weights, min(1, _RECENCY * stride / step))
            if step == self._steps:
                weights.copy_(self.means[name])
