"""Training sentences as numbers, and the order in which they are shown."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from emenda_parser.batching import Numbers, fill_batches
from emenda_parser.encoder import Text
from emenda_parser.settings import TrainingSettings
from emenda_parser.vocabulary import UNKNOWN, Targets

MAX_PIECE = 200
"""A longer sentence is learned in pieces, without the arcs between them."""

_MIN_BATCHES = 32
_MIN_BATCH_WORDS = 64


class Examples:
    """`treebanks` has the lengths of each treebank's sentences. The first is the main one."""

    def __init__(self, text: Text, targets: Targets, treebanks: Sequence[Sequence[int]]) -> None:
        by_treebank = [
            [p for n in lengths for p in np.array_split(np.arange(n), -(-n // MAX_PIECE))]
            for lengths in treebanks
        ]
        pieces = [piece for each in by_treebank for piece in each]
        self._sizes = np.array([len(each) for each in by_treebank])
        self.text = text
        self.lengths: Numbers = np.array([len(piece) for piece in pieces])
        self.starts: Numbers = np.cumsum(self.lengths) - self.lengths
        heads = targets.head - np.repeat([piece[0] for piece in pieces], self.lengths)
        inside = (heads >= 0) & (heads < np.repeat(self.lengths, self.lengths))
        cut = ~inside & (targets.head != UNKNOWN)
        self.targets = targets._replace(
            head=np.where(inside, heads, UNKNOWN), relation=np.where(cut, UNKNOWN, targets.relation)
        )

    def batches_in_an_epoch(self, settings: TrainingSettings) -> int:
        return len(self._epoch(0, settings))

    def batches(self, settings: TrainingSettings) -> Iterator[Numbers]:
        """The piece numbers of every batch, without end."""
        for epoch in count():
            yield from self._epoch(epoch, settings)

    def _epoch(self, epoch: int, settings: TrainingSettings) -> list[Numbers]:
        rng = np.random.default_rng([settings.seed, 0, epoch])
        drawn = self._draw(epoch, settings)
        lengths = self.lengths[drawn]
        # Roughly by length: little padding, yet other companions each time.
        order = drawn[np.argsort(lengths * rng.uniform(0.75, 1.33, len(drawn)), kind="stable")]
        if settings.engine == "latinpipe":
            batches = np.array_split(order, -(-len(order) // settings.batch_sentences))
        else:
            # A small training set learns as much from small batches, and sooner.
            enough = max(_MIN_BATCH_WORDS, int(lengths.sum()) // _MIN_BATCHES)
            cells = min(settings.batch_words, enough)
            batches = list(fill_batches(order.tolist(), self.lengths, cells))
        return [batches[number] for number in rng.permutation(len(batches))]

    def _draw(self, epoch: int, settings: TrainingSettings) -> Numbers:
        """An epoch's pieces, from each treebank in proportion to the square root of its size.

        An epoch is one pass over the main treebank, unless the settings fix its length.
        """
        shares = np.sqrt(self._sizes) / np.sqrt(self._sizes).sum()
        total = self._sizes[0] / shares[0]
        if settings.engine == "latinpipe" and settings.epoch_batches:
            total = settings.epoch_batches * settings.batch_sentences
        counts = np.diff((np.cumsum(shares) * total).round().astype(int), prepend=0)
        rng = np.random.default_rng([settings.seed, 2, epoch])
        drawn: list[Numbers] = []
        for end, size, wanted in zip(np.cumsum(self._sizes), self._sizes, counts, strict=True):
            whole = np.arange(end - size, end)
            drawn += [np.tile(whole, wanted // size), rng.choice(whole, wanted % size, False)]
        return np.concatenate(drawn)
