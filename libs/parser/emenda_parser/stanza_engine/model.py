"""A Stanza pipeline as a model."""

import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import stanza
import torch

from emenda_parser.advice import Advice
from emenda_parser.archive import Archive
from emenda_parser.lemmas import KnownWords
from emenda_parser.manifest import StanzaManifest
from emenda_parser.model import Model, Prediction, chunks
from emenda_parser.stanza_engine.layout import PACKAGE, RESOURCES, part_names, resources
from emenda_parser.stanza_engine.parts import check_part
from emenda_parser.stanza_engine.prediction import StanzaPredictor
from emenda_parser.stanza_engine.splitting import StanzaSplitter
from emenda_parser.stanza_engine.stanza_log import listening
from emenda_parser.weights import parse_torch_file
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import Sentence
from emenda_treebank.splitting.splitter import Splitter

_WORDS_IN_A_CHUNK = 5000
# Loading borrows Stanza's logger, which the whole process shares.
_LOADING = threading.Lock()


class StanzaModel(Model):
    """Raises ValueError for parts that do not make a pipeline."""

    manifest: StanzaManifest

    def __init__(
        self, manifest: StanzaManifest, parts: Mapping[str, bytes], device: torch.device
    ) -> None:
        self.manifest = manifest
        self._parts = {RESOURCES: resources(manifest)}
        for name in part_names(manifest):
            try:
                check_part(parse_torch_file(parts[name]))
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
            self._parts[name] = parts[name]
        if not {"pos", "depparse"} <= manifest.processors.keys():
            raise ValueError("it needs both a tagger and a parser")
        self._processors = _open(manifest, self._parts, device)
        self._known = KnownWords(manifest.lexicon)
        # The scores are read through hooks on the networks, so one call runs at a time.
        self._lock = threading.Lock()

    def annotate(
        self, sentences: Iterable[Sentence], *, lexicon: Lexicon | None = None, keep: bool = False
    ) -> Iterator[Prediction]:
        predictor = StanzaPredictor(self._processors, self._known, lexicon)
        for chunk in chunks(sentences, _WORDS_IN_A_CHUNK):
            with self._lock:
                predictions = predictor.predict(chunk, keep=keep)
            yield from predictions

    def advise(self, sentence: Sentence, *, lexicon: Lexicon | None = None) -> Advice:
        with self._lock:
            return StanzaPredictor(self._processors, self._known, lexicon).advise(sentence)

    @cached_property
    def splitter(self) -> Splitter:
        if "tokenize" not in self.manifest.processors:
            return super().splitter
        return StanzaSplitter(self._processors, self._lock)

    def _weights(self) -> Iterable[tuple[str, bytes]]:
        return self._parts.items()


def load_stanza(archive: Archive, manifest: StanzaManifest, device: torch.device) -> StanzaModel:
    parts = {name: archive.read(name) for name in part_names(manifest)}
    try:
        return StanzaModel(manifest, parts, device)
    except ValueError as error:
        raise archive.damaged(str(error)) from None


def _open(
    manifest: StanzaManifest, parts: Mapping[str, bytes], device: torch.device
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="emenda-stanza-") as folder, _LOADING, listening():
        for name, data in parts.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        try:
            pipeline = stanza.Pipeline(
                manifest.language,
                folder,
                package=None,
                processors={"tokenize": PACKAGE} | dict.fromkeys(manifest.processors, PACKAGE),
                tokenize_pretokenized="tokenize" not in manifest.processors,
                pretagged=True,
                lemma_store_results=False,
                download_method=None,
                device=str(device),
            )
        except (MemoryError, torch.OutOfMemoryError):
            raise
        except Exception as error:  # Stanza checks nothing, so a bad part can raise anything
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            raise ValueError(f"Stanza cannot load it ({cause})") from error
    return dict(pipeline.processors)
