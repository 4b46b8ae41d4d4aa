"""A trained model of any engine: it annotates sentences, and lives in one file."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from emenda_parser.advice import Advice
from emenda_parser.archive import MANIFEST, Archive, write_archive
from emenda_parser.devices import choose_device
from emenda_parser.manifest import Manifest, NetworkManifest, StanzaManifest, manifest_of
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import Sentence
from emenda_treebank.splitting.splitter import Splitter


class Prediction(NamedTuple):
    sentence: Sentence
    confidence: NDArray[np.float32]
    """[word, column], in the order of `COLUMNS`, each from 0 to 1."""


class Model(ABC):
    """Any thread may call any method at any time."""

    manifest: Manifest

    @staticmethod
    def load(file: IO[bytes], source: str, *, device: str = "auto") -> "Model":
        """Raises `InputError`, naming `source`, for anything but a sound model."""
        place = choose_device(device)
        archive = Archive(file, source)
        manifest = manifest_of(archive)
        # An engine's libraries take seconds to import, so each waits until a model needs it.
        if isinstance(manifest, StanzaManifest):
            from emenda_parser.stanza_engine.model import load_stanza

            return load_stanza(archive, manifest, place)
        from emenda_parser.network_file import load_networks

        assert isinstance(manifest, NetworkManifest)
        return load_networks(archive, manifest, place)

    def save(self, file: IO[bytes]) -> None:
        def parts() -> Iterator[tuple[str, bytes]]:
            yield MANIFEST, self.manifest.to_bytes()
            yield from self._weights()

        write_archive(file, parts())

    @abstractmethod
    def annotate(
        self, sentences: Iterable[Sentence], *, lexicon: Lexicon | None = None, keep: bool = False
    ) -> Iterator[Prediction]:
        """Yield each sentence with new annotation, in order.

        `lexicon` is consulted before the model's own. With `keep`, the lemmas, tags and features
        that the words have are kept; without it, only the forms are looked at.
        """

    @abstractmethod
    def advise(self, sentence: Sentence, *, lexicon: Lexicon | None = None) -> Advice:
        """Decode one sentence around the cells that it has, and rank each cell's values."""

    @cached_property
    def splitter(self) -> Splitter:
        """Splits raw text as the training data was split."""
        stored = self.manifest.splitter
        return Splitter.from_bytes(stored.encode()) if stored else Splitter()

    @abstractmethod
    def _weights(self) -> Iterable[tuple[str, bytes]]:
        """The file's parts after the manifest, by name."""


def chunks(sentences: Iterable[Sentence], rows: int) -> Iterator[list[Sentence]]:
    chunk: list[Sentence] = []
    size = 0
    for sentence in sentences:
        chunk.append(sentence)
        size += len(sentence.rows)
        if size >= rows:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
