"""Several networks that answer as one, by the mean of their probabilities."""

from collections.abc import Iterable, Iterator, Sequence

import torch
from torch import Tensor

from emenda_parser.batching import Batch, Numbers
from emenda_parser.encoder import Text
from emenda_parser.network import IMPOSSIBLE, Network, Tagger
from emenda_parser.noise import Noise


class Ensemble:
    """Stands in for a `Network` in prediction. Its states are its members', side by side."""

    def __init__(self, members: Sequence[Network]) -> None:
        self.members = members
        self.encoder = members[0].encoder
        self.tagger = Taggers([each.tagger for each in members])
        together = all(each.shares_encoders(members[0]) for each in members)
        self.shared = members[0].pretrained if together else None
        """Frozen encoders that all the members have, and which need run only once."""
        self.labels_likeliest_head = members[0].labels_likeliest_head

    def __call__(self, text: Text, batch: Batch) -> Tensor:
        return torch.cat([each(text, batch) for each in self.members], dim=1)

    def heads(self, states: Tensor, batch: Batch, noise: Noise | None) -> Tensor:
        return _mean(each.heads(own, batch, noise) for each, own in self._shares(states))

    def relations(
        self, states: Tensor, heads: Numbers, batch: Batch, noise: Noise | None
    ) -> Tensor:
        return _mean(each.relations(own, heads, batch, noise) for each, own in self._shares(states))

    def _shares(self, states: Tensor) -> Iterator[tuple[Network, Tensor]]:
        return zip(self.members, states.chunk(len(self.members), dim=1), strict=True)


class Taggers:
    """Stands in for a `Tagger`."""

    def __init__(self, members: Sequence[Tagger]) -> None:
        self._members = members

    def upos(self, states: Tensor) -> Tensor:
        return _mean(each.upos(own) for each, own in self._shares(states))

    def given(self, states: Tensor, upos: Numbers, batch: Batch) -> Tensor:
        return torch.cat([each.given(own, upos, batch) for each, own in self._shares(states)], 1)

    def xpos(self, tagged: Tensor) -> Tensor:
        return _mean(each.xpos(own) for each, own in self._shares(tagged))

    def feats(self, tagged: Tensor) -> Tensor:
        return _mean(each.feats(own) for each, own in self._shares(tagged))

    def rules(self, tagged: Tensor) -> Tensor:
        return _mean(each.rules(own) for each, own in self._shares(tagged))

    def _shares(self, states: Tensor) -> Iterator[tuple[Tagger, Tensor]]:
        return zip(self._members, states.chunk(len(self._members), dim=1), strict=True)


def _mean(scores: Iterable[Tensor]) -> Tensor:
    """Scores whose softmax is the mean of the members' softmaxes."""
    return torch.stack([each.log_softmax(-1) for each in scores]).logsumexp(0).clamp_(IMPOSSIBLE)
