"""The heads that a person has set, and heads as a person is offered them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from emenda_parser.advice import OPTIONS, Option, likeliest
from emenda_parser.batching import Numbers
from emenda_treebank.sentence import MISSING, Row

_RULED_OUT = -1e4


class GivenHeads(NamedTuple):
    """Places in one sentence, from 0. The root is its own head."""

    places: Numbers
    heads: Numbers

    @classmethod
    def of(cls, words: Sequence[Row]) -> Self:
        places = np.array([place for place, word in enumerate(words) if word.head != MISSING], int)
        heads = np.array([int(words[place].head) - 1 for place in places], int)
        return cls(places, np.where(heads < 0, places, heads))

    def impose(self, scores: Tensor | NDArray[np.float32]) -> None:
        """Leave those words no other head in `scores`, which is [dependent, head]."""
        scores[self.places] = _RULED_OUT
        scores[self.places, self.heads] = 0


def head_id(place: int, head: int) -> str:
    return str(0 if head == place else head + 1)


def rank_heads(shares: NDArray[np.float32]) -> list[list[Option]]:
    """Each word's likeliest heads, from probabilities by [dependent, head]."""
    return [
        likeliest(
            (head_id(place, head), float(row[head])) for head in np.argsort(-row)[:OPTIONS].tolist()
        )
        for place, row in enumerate(shares)
    ]
