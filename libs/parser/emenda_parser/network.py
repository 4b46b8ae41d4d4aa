"""The network: a word encoder, BiLSTM layers, and outputs for tags, heads and relations.

Head scores follow Dozat and Manning (2017), "Deep Biaffine Attention for Neural Dependency
Parsing", except that a word's score as the root stands where it would be its own head.

With pretrained encoders, the layers are those of Straka, Straková and Gamba (2024), "ÚFAL
LatinPipe at EvaLatin 2024": a ReLU layer before every output, and plain dot products for heads.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from emenda_parser.batching import Batch, Numbers
from emenda_parser.encoder import CompactEncoder, Text
from emenda_parser.manifest import NetworkManifest
from emenda_parser.noise import Noise, drop
from emenda_parser.pretrained_encoder import Pretrained, PretrainedEncoder

IMPOSSIBLE = -1e9
_DISTANCE_STEPS = np.array([1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 24, 32, 64])
DISTANCES = 2 * len(_DISTANCE_STEPS) + 1
# A lone weight moves by the learning rate a step: too slowly to reach a useful score unaided.
_DISTANCE_GAIN = 10


def distance_classes(distances: Numbers) -> Numbers:
    steps = np.searchsorted(_DISTANCE_STEPS, np.abs(distances), side="right")
    classes: Numbers = len(_DISTANCE_STEPS) + np.sign(distances) * steps
    return classes


class Dense(nn.Linear):
    """A linear layer, after a ReLU layer of `hidden` units if there are any.

    It leaves its first weights to `initialise`.
    """

    def __init__(self, inputs: int, outputs: int, hidden: int = 0) -> None:
        # A column with no labels keeps one idle output, so that every shape stays valid.
        super().__init__(hidden or inputs, max(outputs, 1))
        self.hidden = Dense(inputs, hidden) if hidden else None

    def reset_parameters(self) -> None:
        pass

    def __call__(self, values: Tensor, noise: Noise | None = None) -> Tensor:
        if self.hidden:
            values = drop(self.hidden(values).relu(), noise)
        return self.forward(values)


class BiLSTM(nn.Module):
    """Two LSTMs over padded rows. On a CPU they are several times as fast as one on packed rows."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(inputs, width, batch_first=True)
        self.back = nn.LSTM(inputs, width, batch_first=True)

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        ahead = batch.unpad(self.ahead(batch.pad(words))[0])
        back = batch.unpad(self.back(batch.pad(words, backwards=True))[0], backwards=True)
        return torch.cat([ahead, back], dim=1)  # [word, 2 * width]


class Tagger(nn.Module):
    """Scores UPOS, and then XPOS, features and lemma rule given the UPOS."""

    def __init__(self, inputs: int, manifest: NetworkManifest, *, deep: bool) -> None:
        super().__init__()
        labels, units = manifest.vocabulary, manifest.settings.head_width
        # Either each output has a ReLU layer of its own, or the last three share a linear one.
        width, hidden = (inputs, units) if deep else (units, 0)
        self.upos = Dense(inputs, len(labels.upos), hidden)
        self.hidden = None if deep else Dense(inputs, width)
        self.given_upos = nn.Parameter(torch.empty(len(labels.upos) + 1, width))
        self.xpos = Dense(width, len(labels.xpos), hidden)
        self.feats = Dense(width, len(labels.feats), hidden)
        self.rules = Dense(width, len(labels.rules), hidden)

    def given(self, states: Tensor, upos: Numbers, batch: Batch) -> Tensor:
        """The input of `xpos`, `feats` and `rules`. An unknown UPOS is -1."""
        states = self.hidden(states) if self.hidden else states
        return states + self.given_upos.index_select(0, batch.tensor(upos + 1))


class HeadScorer(nn.Module):
    """How well two words match, and with `distances` how much each likes the distance between them.

    With `attention`, the match is a dot product of queries and keys of that size. Outside training,
    the scores are divided by `temperature`.
    """

    def __init__(
        self, inputs: int, width: int, attention: int, *, distances: bool, temperature: float
    ) -> None:
        super().__init__()
        self._temperature = temperature
        self.dependent = Dense(inputs, width)
        self.head = Dense(inputs, width)
        self.query = Dense(width, attention or width)
        self.root = Dense(width, 1)
        self.key = Dense(width, attention) if attention else None
        self._scale = attention**0.5 or width**0.25
        self._distances = distances
        if distances:
            self.dependent_reach = Dense(width, DISTANCES)
            self.head_reach = Dense(attention or width, DISTANCES)
            self.distance = nn.Parameter(torch.empty(DISTANCES))

    def forward(self, states: Tensor, batch: Batch, noise: Noise | None) -> Tensor:
        # The context alone: given the bare word too, the heads are learned by heart.
        states = states[:, : self.head.in_features]
        dependents = drop(self.dependent(states).relu(), noise)
        heads = drop(self.head(states).relu(), noise)
        keys = batch.pad(self.key(heads) if self.key else heads)
        queries = batch.pad(self.query(dependents) / self._scale)
        arcs = queries @ keys.transpose(1, 2)  # [sentence, dependent, head]
        if self._distances:
            length = arcs.shape[1]
            classes = batch.tensor(distance_classes(np.arange(1 - length, length)))
            classes = classes.unfold(0, length, 1).flip(0).expand_as(arcs)
            reach = self.dependent_reach(dependents) + _DISTANCE_GAIN * self.distance
            arcs += batch.pad(reach).gather(2, classes)
            arcs += self.head_reach(keys).transpose(1, 2).gather(1, classes)
        arcs.diagonal(dim1=1, dim2=2).copy_(batch.pad(self.root(dependents)).squeeze(2))
        if noise is None:
            arcs /= self._temperature
        return arcs.masked_fill_(batch.tensor(~batch.present[:, None, :]), IMPOSSIBLE)


class RelationScorer(nn.Module):
    """A ReLU layer over a word and its head. Unless `plain`, their distance and product count."""

    def __init__(self, inputs: int, width: int, relations: int, *, plain: bool) -> None:
        super().__init__()
        self.dependent = Dense(inputs, width)
        self.head = Dense(inputs, width)
        self.distance = None if plain else nn.Parameter(torch.empty(DISTANCES, width))
        self.output = Dense(width if plain else 2 * width, relations)

    def forward(self, states: Tensor, heads: Numbers, batch: Batch, noise: Noise | None) -> Tensor:
        """Score each word's relation to the word at place `heads` in its sentence."""
        dependent = self.dependent(states)
        head = self.head(states).index_select(0, batch.tensor(batch.first + heads))
        if self.distance is None:
            return self.output(drop((dependent + head).relu(), noise))
        classes = batch.tensor(distance_classes(heads - batch.place))
        joint = (dependent + head + self.distance.index_select(0, classes)).relu()
        return self.output(drop(torch.cat([joint, dependent * head], dim=1), noise))


class Network(nn.Module):
    """Its own weights mean nothing until they are initialised or loaded."""

    def __init__(self, manifest: NetworkManifest, pretrained: Pretrained | None = None) -> None:
        super().__init__()
        settings, labels = manifest.settings, manifest.vocabulary
        latinpipe = pretrained is not None
        self.pretrained = pretrained
        self.labels_likeliest_head = latinpipe
        """Whether a relation is learned and predicted with the likeliest head, not the tree's."""
        self.encoder = (
            PretrainedEncoder(manifest, pretrained)
            if pretrained
            else CompactEncoder(labels.features, settings)
        )
        context = 2 * settings.lstm_width
        self.layers = nn.ModuleList(
            BiLSTM(context if depth else self.encoder.width, settings.lstm_width)
            for depth in range(settings.lstm_layers)
        )
        width, units = context if latinpipe else context + self.encoder.width, settings.head_width
        self.tagger = Tagger(width, manifest, deep=latinpipe)
        attention = settings.attention_width if latinpipe else 0
        distances = settings.distance_scores or not latinpipe
        self.heads = HeadScorer(
            context, units, attention, distances=distances, temperature=manifest.head_temperature
        )
        self.relations = RelationScorer(width, units, len(labels.relations), plain=not distances)

    def forward(self, text: Text, batch: Batch, noise: Noise | None = None) -> Tensor:
        """Each word in its context, and for compact the word alone beside it: [word, width]."""
        return self.read(text, batch, noise)[1]

    def read(self, text: Text, batch: Batch, noise: Noise | None) -> tuple[Tensor, Tensor]:
        """The output of the first BiLSTM, and that of the whole network."""
        words = self.encoder(text, batch, noise)
        states = lowest = self.layers[0](drop(words, noise), batch)
        for layer in list(self.layers)[1:]:
            states = states + layer(drop(states, noise), batch)
        return lowest, drop(states if self.pretrained else torch.cat([states, words], dim=1), noise)

    def move(self, device: torch.device) -> None:
        self.to(device)
        if self.pretrained:
            self.pretrained.transformers.to(device)

    def shares_encoders(self, other: "Network") -> bool:
        return self.pretrained is other.pretrained


@torch.no_grad()
def initialise(layers: nn.Module, seed: int) -> None:
    """Draw the first weights from a generator of their own, which no other thread can touch."""
    generator = torch.Generator().manual_seed(seed)
    for name, weights in layers.named_parameters():
        if weights.dim() == 2:
            bound = 1 / math.sqrt(weights.shape[1])
            weights.uniform_(-bound, bound, generator=generator)
        else:
            weights.fill_(name.endswith("norm.weight"))
