"""The state of an unfinished stage of training."""

from collections.abc import Mapping

import torch
from torch import Tensor

from emenda_parser.averaging import Average
from emenda_parser.optimizer import Adam
from emenda_parser.weights import dump_tensors, fill_tensors


class Checkpoints:
    """Saves and restores what `optimizer` moves. `stage` names all that the stage depends on."""

    def __init__(self, optimizer: Adam, average: Average | None, stage: str) -> None:
        self.optimizer = optimizer
        self.average = average
        parts = {
            "weights": optimizer.weights,
            "means": optimizer.means,
            "squares": optimizer.squares,
            "average": average.means if average else {},
        }
        self._step = torch.zeros((), dtype=torch.int64)
        # The stage is in a tensor's name, so another's checkpoint does not fit.
        self._tensors: dict[str, Tensor] = {f"step.{stage}": self._step}
        for kind, tensors in parts.items():
            self._tensors |= {f"{kind}.{name}": tensor for name, tensor in tensors.items()}

    @property
    def step(self) -> int:
        """The steps done when it was last saved or restored."""
        return int(self._step)

    def save(self, step: int) -> bytes:
        self._step.fill_(step)
        return dump_tensors(self._tensors)

    def restore(self, stored: Mapping[str, Tensor]) -> bool:
        """Whether it fitted. If not, nothing has changed."""
        try:
            fill_tensors(self._tensors, stored)
        except ValueError:
            return False
        return True
