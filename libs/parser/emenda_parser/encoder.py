"""The compact word encoder: a word's vector is the sum of its features' vectors."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from emenda_parser.batching import Batch, Numbers
from emenda_parser.features import LEXICON_SLOTS, SPELLING_SLOTS, word_features
from emenda_parser.noise import Noise
from emenda_parser.settings import TrainingSettings
from emenda_treebank.lexicon import Entry

_ABSENT = -1
_SPELLING = 1 + LEXICON_SLOTS
_SLOTS = _SPELLING + SPELLING_SLOTS
_CACHED_FORMS = 100_000


class Text(NamedTuple):
    """Words as the encoder takes them."""

    forms: Numbers  # [word]: a row of `features`
    features: NDArray[np.int32]  # [form, slot]: the form, then lexicon and spelling features
    spellings: Sequence[str]  # [form]
    upos: Numbers | None = None  # [word]
    vectors: Tensor | None = None  # [word, width]: the output of frozen pretrained encoders


class TextReader:
    """Turns forms into feature numbers, and remembers the forms that it has met."""

    def __init__(self, numbers: dict[str, int], entries: Callable[[str], Sequence[Entry]]) -> None:
        self._numbers = numbers
        self._entries = entries
        self._rows: dict[str, bytes] = {}

    def read(self, forms: Sequence[str]) -> Text:
        if len(self._rows) > _CACHED_FORMS:
            self._rows = {}
        distinct = {form: number for number, form in enumerate(dict.fromkeys(forms))}
        rows = b"".join([self._rows.get(form) or self._describe(form) for form in distinct])
        return Text(
            np.fromiter(map(distinct.__getitem__, forms), np.int64, len(forms)),
            np.frombuffer(rows, np.int32).reshape(-1, _SLOTS),
            list(distinct),
        )

    def _describe(self, form: str) -> bytes:
        features, number = word_features(form, self._entries(form)), self._numbers.get
        row = [number(each, _ABSENT) for each in (features.form, *features.lexicon)]
        row += [_ABSENT] * (_SPELLING - len(row))
        row += [number(each, _ABSENT) for each in features.spelling]
        row += [_ABSENT] * (_SLOTS - len(row))
        self._rows[form] = packed = np.array(row, np.int32).tobytes()
        return packed


class CompactEncoder(nn.Module):
    """Gives each word a vector of size `width`. The rest of the network asks nothing more."""

    def __init__(self, features: Sequence[str], settings: TrainingSettings) -> None:
        super().__init__()
        self.width = 2 * settings.embedding_width
        self.vectors = nn.Parameter(torch.empty(len(features), settings.embedding_width))
        self.norm = nn.LayerNorm(self.width)
        self._numbers = {feature: number for number, feature in enumerate(features)}
        self._settings = settings

    def reader(self, entries: Callable[[str], Sequence[Entry]]) -> TextReader:
        return TextReader(self._numbers, entries)

    def forward(self, text: Text, batch: Batch, noise: Noise | None) -> Tensor:
        features = text.features[text.forms[batch.words]]  # [word, slot]
        shown = features != _ABSENT
        if noise:
            shown[:, 0] &= noise.chance(len(shown)) >= self._settings.word_dropout
            shown[:, 1:_SPELLING] &= noise.chance(len(shown), 1) >= self._settings.lexicon_dropout
            spelling = noise.chance(len(shown), SPELLING_SLOTS)
            shown[:, _SPELLING:] &= spelling >= self._settings.spelling_dropout
        # Two sums a word: what it is known to be, and how it is spelt.
        sizes = np.add.reduceat(shown, [0, _SPELLING], axis=1, dtype=np.int64).ravel()
        numbers, vectors = features[shown].astype(np.int64), self.vectors
        if noise:
            # A gradient for the batch's own rows keeps a step's cost apart from the table's size.
            rows, numbers = np.unique(numbers, return_inverse=True)
            table = functional.embedding(batch.tensor(rows), vectors, sparse=True)
        else:
            table = vectors
        offsets = batch.tensor(np.cumsum(sizes) - sizes)
        sums = functional.embedding_bag(batch.tensor(numbers), table, offsets, mode="sum")
        words: Tensor = self.norm(sums.view(-1, self.width))  # [word, width]
        return words
