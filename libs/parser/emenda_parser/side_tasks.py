"""Questions that the compact network answers in training only.

Each makes a word's state say more about its place in the tree, which a small treebank's heads and
relations alone teach slowly. Their layers are not stored, so they cost nothing in prediction.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from emenda_parser.batching import Batch, Numbers
from emenda_parser.manifest import NetworkManifest
from emenda_parser.network import DISTANCES, Dense, distance_classes
from emenda_parser.vocabulary import UNKNOWN, Targets

_TREE_WEIGHT = 0.5
_NEIGHBOUR_WEIGHT = 0.3
# A word has few of the dependents that it could have, so these scores begin low.
_DEPENDENT_BIAS = -4

Cost = Callable[[Tensor, Numbers], Tensor]
"""From scores by [word, label] and each word's label to the sum of their losses."""


class SideTasks(nn.Module):
    def __init__(self, manifest: NetworkManifest) -> None:
        super().__init__()
        labels, width = manifest.vocabulary, manifest.settings.lstm_width
        self._tags, self._relations = max(len(labels.upos), 1), max(len(labels.relations), 1)
        sided = 2 * self._relations
        self._sizes = [sided, DISTANCES, self._tags, self._relations, sided]
        self.tree = Dense(2 * width, sum(self._sizes))
        self.next = Dense(width, self._tags + 1)
        self.previous = Dense(width, self._tags + 1)

    def forward(
        self, lowest: Tensor, states: Tensor, targets: Targets, batch: Batch, cost: Cost
    ) -> Tensor:
        """`lowest` is the first BiLSTM's output, and `states` the network's."""
        tree = self._tree_cost(states[:, : self.tree.in_features], targets, batch, cost)
        neighbours = self._neighbour_cost(lowest, targets.upos, batch, cost)
        return _TREE_WEIGHT * tree + _NEIGHBOUR_WEIGHT * neighbours

    def _tree_cost(self, context: Tensor, targets: Targets, batch: Batch, cost: Cost) -> Tensor:
        """From a word alone: its relation and side, its head, and what depends on it."""
        own, distance, head_upos, head_relation, dependents = torch.split(
            self.tree(context), self._sizes, dim=1
        )
        attached = targets.head != UNKNOWN
        labelled = attached & (targets.relation != UNKNOWN)
        heads = batch.first + targets.head.clip(0)
        sided = targets.relation + self._relations * (targets.head > batch.place)
        has = np.zeros(dependents.shape, np.float32)  # [word, relation and side]
        has[heads[labelled], sided[labelled]] = 1
        whole = batch.throughout(labelled | (targets.head == batch.place))
        return (
            cost(own, np.where(labelled, sided, UNKNOWN))
            + cost(
                distance, np.where(attached, distance_classes(targets.head - batch.place), UNKNOWN)
            )
            + cost(head_upos, np.where(attached, targets.upos[heads], UNKNOWN))
            + cost(head_relation, np.where(attached, targets.relation[heads], UNKNOWN))
            + functional.binary_cross_entropy_with_logits(
                dependents + _DEPENDENT_BIAS,
                batch.tensor(has),
                batch.tensor(whole[:, None]).float(),
                reduction="sum",
            )
        )

    def _neighbour_cost(self, lowest: Tensor, upos: Numbers, batch: Batch, cost: Cost) -> Tensor:
        """Each LSTM guesses the UPOS of the word that it will read next, or the sentence's end."""
        ahead, back = torch.chunk(lowest, 2, dim=1)
        begins = batch.place == 0
        following = np.where(np.roll(begins, -1), self._tags, np.roll(upos, -1))
        preceding = np.where(begins, self._tags, np.roll(upos, 1))
        return cost(self.next(ahead), following) + cost(self.previous(back), preceding)
