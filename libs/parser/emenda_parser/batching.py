"""Groups sentences of like length, and lays their words out for the network."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Numbers = NDArray[np.int64]


def fill_batches(order: Iterable[int], lengths: Numbers, cells: int) -> Iterator[Numbers]:
    """Cut a run of sentence numbers into batches.

    The limit is on padded cells: one 1,000-word sentence would otherwise set the cost of 50.
    """
    batch: list[int] = []
    longest = 0
    sizes = lengths.tolist()
    for number in order:
        longest = max(longest, sizes[number])
        if batch and longest * (len(batch) + 1) > cells:
            yield np.array(batch)
            batch, longest = [], sizes[number]
        batch.append(number)
    if batch:
        yield np.array(batch)


class Batch:
    """Some sentences of a text. Their words lie end to end, and are padded only where needed."""

    def __init__(self, starts: Numbers, lengths: Numbers, device: torch.device) -> None:
        self.device = device
        self.lengths = lengths
        places = np.arange(lengths.max())
        self.present = places < lengths[:, None]  # [sentence, place]
        sentence, place = np.nonzero(self.present)
        self.place: Numbers = place  # [word]
        self.words: Numbers = starts[sentence] + place  # [word]: its number in the text
        offsets = np.cumsum(lengths) - lengths
        self.first: Numbers = offsets[sentence]  # [word]: where its sentence begins in the batch

        # Padding follows the words in both directions, so an LSTM never reads it before one.
        last = lengths[:, None] - 1
        forwards = np.minimum(places, last)
        self._sources = [self.tensor(offsets[:, None] + at) for at in (forwards, last - forwards)]
        row = sentence * len(places)
        self._cells = [self.tensor(row + at) for at in (place, lengths[sentence] - 1 - place)]

    def tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def throughout(self, holds: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """For each word, whether something holds for every word of its sentence."""
        return ~np.isin(self.first, self.first[~holds])

    def pad(self, values: Tensor, *, backwards: bool = False) -> Tensor:
        """[word, width] to [sentence, place, width]."""
        sources = self._sources[backwards]
        return values.index_select(0, sources.view(-1)).view(*sources.shape, -1)

    def unpad(self, values: Tensor, *, backwards: bool = False) -> Tensor:
        """[sentence, place, width] to [word, width]."""
        return values.flatten(0, 1).index_select(0, self._cells[backwards])
