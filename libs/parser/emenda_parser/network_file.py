"""Reads the networks out of a compact or latinpipe model's file."""

import torch

from emenda_parser.archive import ENCODERS, WEIGHTS, Archive, member_part
from emenda_parser.devices import one_thread
from emenda_parser.manifest import NetworkManifest
from emenda_parser.network import Network
from emenda_parser.network_model import NetworkModel
from emenda_parser.pretrained_encoder import Pretrained
from emenda_parser.weights import fill_tensors, parse_tensors

_MAX_TAG_PAIRS = 10**8


def load_networks(
    archive: Archive, manifest: NetworkManifest, device: torch.device
) -> NetworkModel:
    labels = manifest.vocabulary
    if len(labels.upos) * (len(labels.xpos) + len(labels.feats)) > _MAX_TAG_PAIRS:
        raise archive.damaged("it has more tags than any treebank")
    networks: list[Network] = []
    with one_thread():
        for member in range(manifest.settings.members):
            weights = archive.read(member_part(WEIGHTS, member))
            if _least_weights(manifest) > len(weights):
                raise archive.damaged("the weights are too few for the vocabulary")
            # A member with no encoders of its own shares the first's.
            part, pretrained = member_part(ENCODERS, member), None
            if networks and part not in archive:
                pretrained = networks[0].pretrained
            stored = archive.read(part) if manifest.encoders and not pretrained else None
            try:
                if stored is not None:
                    pretrained = parse_pretrained(manifest, stored)
                networks.append(Network(manifest, pretrained))
                fill_tensors(networks[-1].state_dict(), parse_tensors(weights))
            except ValueError as error:
                raise archive.damaged(str(error)) from None
            networks[-1].move(device)
        return NetworkModel(manifest, networks)


def parse_pretrained(manifest: NetworkManifest, data: bytes) -> Pretrained:
    """The inverse of `Pretrained.to_bytes`."""
    from emenda_parser.transformer import Transformer  # compact does without transformers

    tensors, transformers = parse_tensors(data), []
    for number, stored in enumerate(manifest.encoders):
        prefix = f"{number}.model."
        own = {n.removeprefix(prefix): x for n, x in tensors.items() if n.startswith(prefix)}
        transformers.append(Transformer(stored, own))
    return Pretrained(transformers, manifest.settings.encoder_layers)


def _least_weights(manifest: NetworkManifest) -> int:
    """A floor on the bytes of weights, checked before a manifest gets the memory it asks for."""
    labels, settings = manifest.vocabulary, manifest.settings
    outputs = sum(
        map(len, (labels.upos, labels.xpos, labels.feats, labels.rules, labels.relations))
    )
    lstms = settings.lstm_layers * 8 * settings.lstm_width**2
    return len(labels.features) * settings.embedding_width + outputs * settings.head_width + lstms
