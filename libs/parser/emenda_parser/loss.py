"""How wrong the network is about a batch."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from emenda_parser.batching import Batch, Numbers
from emenda_parser.encoder import Text
from emenda_parser.network import Network
from emenda_parser.noise import Noise
from emenda_parser.side_tasks import SideTasks
from emenda_parser.trees import arc_probabilities
from emenda_parser.vocabulary import UNKNOWN, Targets


def batch_loss(
    network: Network,
    side_tasks: SideTasks | None,
    text: Text,
    every: Targets,
    batch: Batch,
    noise: Noise,
    smoothing: float,
) -> Tensor:
    """A value whose gradient is that of the cross-entropy of every known cell, for each word."""

    def cost(scores: Tensor, answers: Numbers) -> Tensor:
        return functional.cross_entropy(
            scores,
            batch.tensor(answers),
            ignore_index=UNKNOWN,
            reduction="sum",
            label_smoothing=smoothing,
        )

    targets = Targets(*(column[batch.words] for column in every))
    lowest, states = network.read(text, batch, noise)
    tagger = network.tagger
    tagged = tagger.given(states, targets.upos, batch)
    scores = network.heads(states, batch, noise)  # [sentence, dependent, head]
    arcs = batch.unpad(scores)  # [word, head]
    # A relation whose head is missing is learned with the likeliest head.
    likeliest = (targets.head == UNKNOWN) | network.labels_likeliest_head
    heads = np.where(likeliest, arcs.argmax(1).cpu().numpy(), targets.head)
    total = (
        cost(tagger.upos(states, noise), targets.upos)
        + cost(tagger.xpos(tagged, noise), targets.xpos)
        + cost(tagger.feats(tagged, noise), targets.feats)
        + cost(tagger.rules(tagged, noise), targets.rule)
        + _head_cost(scores, arcs, targets.head, batch)
        + cost(network.relations(states, heads, batch, noise), targets.relation)
    )
    if side_tasks:
        total = total + side_tasks(lowest, states, targets, batch, cost)
    return total / len(batch.words)


def _head_cost(scores: Tensor, arcs: Tensor, heads: Numbers, batch: Batch) -> Tensor:
    """Half for choosing each head alone, and half for the whole tree where all heads are known.

    Either loss has as its gradient each arc's probability, less 1 for the right arc.
    """
    known = heads != UNKNOWN
    whole = batch.throughout(known)
    with torch.no_grad():
        alone = arcs.softmax(1)
        in_trees = batch.unpad(arc_probabilities(scores, batch.tensor(batch.present)))
        gradient = torch.where(batch.tensor(whole[:, None]), (alone + in_trees) / 2, alone)
        gradient -= functional.one_hot(batch.tensor(heads.clip(0)), arcs.shape[1])
        gradient *= batch.tensor(known[:, None])
    return (gradient * arcs).sum()
