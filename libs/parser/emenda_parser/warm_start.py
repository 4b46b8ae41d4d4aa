"""Starts a network from a base model's weights."""

from collections.abc import Hashable, Sequence

import torch

from emenda_parser.manifest import Vocabulary
from emenda_parser.network import Network
from emenda_parser.vocabulary import UNKNOWN, number_labels


@torch.no_grad()
def copy_weights(base: Network, theirs: Vocabulary, network: Network, ours: Vocabulary) -> None:
    """Copy every layer. Rows that stand for a feature or label go by name, where both have it."""
    base_weights, base_names, names = base.state_dict(), _row_names(theirs), _row_names(ours)
    for key, weights in network.state_dict().items():
        source = base_weights[key].to(weights.device)
        layer = key.removesuffix(".weight").removesuffix(".bias")
        if layer in names:
            rows = torch.from_numpy(number_labels(names[layer], base_names[layer]))
            shared = (rows != UNKNOWN).nonzero().flatten()
            weights[shared] = source[rows[shared]]
        else:
            weights.copy_(source)


def _row_names(vocabulary: Vocabulary) -> dict[str, Sequence[Hashable]]:
    return {
        "encoder.vectors": vocabulary.features,
        "encoder.features.vectors": vocabulary.features,
        "encoder.upos": (None, *vocabulary.upos),
        "tagger.upos": vocabulary.upos,
        "tagger.given_upos": (None, *vocabulary.upos),
        "tagger.xpos": vocabulary.xpos,
        "tagger.feats": vocabulary.feats,
        "tagger.rules": vocabulary.rules,
        "relations.output": vocabulary.relations,
    }
