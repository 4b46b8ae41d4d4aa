"""LatinPipe's word encoder: the outputs of pretrained transformers, side by side."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from emenda_parser.batching import Batch, Numbers, fill_batches
from emenda_parser.encoder import CompactEncoder, Text, TextReader
from emenda_parser.manifest import NetworkManifest
from emenda_parser.noise import Noise
from emenda_parser.vocabulary import UNKNOWN
from emenda_parser.weights import dump_tensors
from emenda_treebank.lexicon import Entry

if TYPE_CHECKING:
    from emenda_parser.transformer import Transformer

_UPOS_WIDTH = 256
# The share of training sentences shown without UPOS, so that the model can still tag bare forms.
_UPOS_DROPOUT = 0.3
_WORDS_AT_ONCE = 8192
_WORDS_MEASURED = 1000
_LEAST_SPREAD = 0.01


class Pretrained:
    """Transformers. They are no part of a network's own weights, so networks can share them."""

    def __init__(self, transformers: "Sequence[Transformer]", layers: int) -> None:
        self.transformers = nn.ModuleList(transformers)
        self.width = sum(each.width for each in transformers)
        self._layers = layers

    def to_bytes(self) -> bytes:
        return dump_tensors(self.transformers.state_dict())

    def encode(self, text: Text, batch: Batch) -> Tensor:
        if text.vectors is not None:
            return text.vectors[torch.from_numpy(batch.words)].to(batch.device)
        sentences = [
            [text.spellings[form] for form in forms.tolist()]
            for forms in np.split(text.forms[batch.words], np.cumsum(batch.lengths)[:-1])
        ]
        return torch.cat([each(sentences, self._layers) for each in self.transformers], dim=1)

    @torch.no_grad()
    def cached(self, text: Text, lengths: Numbers, device: torch.device) -> Text:
        """The text with each word's vector, which holds for as long as the weights are frozen."""
        starts, order = np.cumsum(lengths) - lengths, np.argsort(lengths, kind="stable").tolist()
        vectors = torch.empty(len(text.forms), self.width)  # in main memory, even beside a GPU
        for members in fill_batches(order, lengths, _WORDS_AT_ONCE):
            batch = Batch(starts[members], lengths[members], device)
            vectors[torch.from_numpy(batch.words)] = self.encode(text, batch).cpu()
        return text._replace(vectors=vectors)


class Standardiser(nn.Module):
    """A few of a transformer's outputs dwarf the rest, so that dropout on them drowns the word."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.zeros(width))
        self.spread = nn.Buffer(torch.ones(width))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) / self.spread


class PretrainedEncoder(nn.Module):
    """Joins the pretrained vectors to the given UPOS and compact's features, if they are read."""

    def __init__(self, manifest: NetworkManifest, pretrained: Pretrained) -> None:
        super().__init__()
        settings, labels = manifest.settings, manifest.vocabulary
        self.pretrained = pretrained
        self.features = (
            CompactEncoder(labels.features, settings) if settings.word_features else None
        )
        self.standard = Standardiser(pretrained.width) if settings.standardise else None
        self.upos = None
        self.width = pretrained.width + (self.features.width if self.features else 0)
        if settings.gold_upos:
            self.upos = nn.Parameter(torch.empty(len(labels.upos) + 1, _UPOS_WIDTH))
            self.width += _UPOS_WIDTH

    @torch.no_grad()
    def measure(self, text: Text, starts: Numbers, lengths: Numbers) -> None:
        """Take the mean and spread from sentences all through the training data."""
        if self.standard:
            sample = slice(None, None, max(1, len(text.forms) // _WORDS_MEASURED))
            batch = Batch(starts[sample], lengths[sample], self.standard.mean.device)
            spread, mean = torch.std_mean(self.pretrained.encode(text, batch), 0, correction=0)
            self.standard.mean.copy_(mean)
            self.standard.spread.copy_(spread.clamp(_LEAST_SPREAD))

    def reader(self, entries: Callable[[str], Sequence[Entry]]) -> TextReader:
        return self.features.reader(entries) if self.features else TextReader({}, entries)

    def forward(self, text: Text, batch: Batch, noise: Noise | None) -> Tensor:
        vectors = self.pretrained.encode(text, batch)
        parts = [self.standard(vectors) if self.standard else vectors]
        if self.features:
            parts.append(self.features(text, batch, noise))
        if self.upos is not None:
            tags = (
                np.full(len(batch.words), UNKNOWN) if text.upos is None else text.upos[batch.words]
            )
            if noise:
                hidden = noise.chance(len(batch.lengths)) < _UPOS_DROPOUT
                tags[hidden.repeat(batch.lengths)] = UNKNOWN
            # Scaled up from first weights that are far smaller than a transformer's outputs.
            parts.append(self.upos.index_select(0, batch.tensor(tags + 1)) * _UPOS_WIDTH**0.5)
        return torch.cat(parts, dim=1)  # [word, width]
