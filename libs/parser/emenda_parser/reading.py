"""Runs a network over sentences, up to each word's state."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from emenda_parser.batching import Batch, fill_batches
from emenda_parser.ensemble import Ensemble
from emenda_parser.manifest import NetworkManifest
from emenda_parser.network import Network
from emenda_parser.vocabulary import number_labels
from emenda_treebank.lexicon import Entry
from emenda_treebank.sentence import Row

_FULL_STOP = Row("0", ".", upos="PUNCT")


def ends_in_punctuation(words: Sequence[Row]) -> bool:
    """Judged by the form alone."""
    return Row("0", words[-1].form).is_punctuation


class Reader:
    """With `keep`, a network that reads UPOS is shown those that the words have."""

    def __init__(
        self,
        network: Network | Ensemble,
        manifest: NetworkManifest,
        entries: Callable[[str], Sequence[Entry]],
        device: torch.device,
        *,
        keep: bool,
    ) -> None:
        self.network = network
        self.keep = keep
        # On a CPU, a batch of this size stays in the cache.
        self.batch_words = 1024 if device.type == "cpu" else 16_384
        self._manifest = manifest
        self._text = network.encoder.reader(entries)
        self._device = device

    def read(self, sentences: Sequence[Sequence[Row]]) -> Iterator[tuple[Batch, Tensor]]:
        """Batches of sentences of like length, and their states: [word, width]."""
        settings, shown = self._manifest.settings, sentences
        if settings.dummy_full_stop:
            shown = [each if ends_in_punctuation(each) else [*each, _FULL_STOP] for each in shown]
        text = self._text.read([word.form for each in shown for word in each])
        if self.keep and settings.gold_upos:
            tags = (word.upos for each in shown for word in each)
            text = text._replace(upos=number_labels(tags, self._manifest.vocabulary.upos))
        lengths, shown_lengths = (np.array(list(map(len, each))) for each in (sentences, shown))
        starts, shown_starts = (np.cumsum(each) - each for each in (lengths, shown_lengths))
        if isinstance(self.network, Ensemble) and self.network.shared:
            text = self.network.shared.cached(text, shown_lengths, self._device)
        order = np.argsort(lengths, kind="stable").tolist()
        for members in fill_batches(order, lengths, self.batch_words):
            batch = Batch(starts[members], lengths[members], self._device)
            if not settings.dummy_full_stop:
                yield batch, self.network(text, batch)
                continue
            # The full stop is context only: it goes before any head is chosen.
            whole = Batch(shown_starts[members], shown_lengths[members], self._device)
            real = whole.place < batch.lengths.repeat(whole.lengths)
            yield batch, self.network(text, whole)[batch.tensor(real)]
