"""A trained model: it annotates sentences, and lives in one file."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import IO

from emenda_parser.advice import Advice
from emenda_parser.archive import WEIGHTS, Archive, write_archive
from emenda_parser.devices import choose_device, count_cores, one_thread, worker_threads
from emenda_parser.lemmas import KnownWords
from emenda_parser.manifest import Manifest, manifest_of
from emenda_parser.network import Network
from emenda_parser.prediction import Prediction, Predictor
from emenda_parser.tagging import Labeller, TagChooser
from emenda_parser.weights import dump_tensors, fill_tensors, parse_tensors
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import Sentence

__all__ = ["Model", "Prediction"]

_BATCHES_IN_A_CHUNK = 10
# The Python between the tensor operations runs on one core at a time, so more would only wait.
_MAX_WORKERS = 4
_MAX_TAG_PAIRS = 10**8


class Model:
    def __init__(self, manifest: Manifest, network: Network) -> None:
        self.manifest = manifest
        self.network = network.eval()
        device = next(network.parameters()).device
        self._tags = TagChooser(network.tagger, manifest.vocabulary, device)
        self._relations = Labeller(manifest.vocabulary.relations, default="dep")
        self._known = KnownWords(manifest)

    def save(self, file: IO[bytes]) -> None:
        manifest = self.manifest.model_dump_json().encode()
        write_archive(file, manifest, dump_tensors(self.network.state_dict()))

    @classmethod
    def load(cls, file: IO[bytes], source: str, *, device: str = "auto") -> "Model":
        """Raises `InputError`, naming `source`, for anything but a sound model."""
        place = choose_device(device)
        archive = Archive(file, source)
        manifest = manifest_of(archive)
        weights = archive.read(WEIGHTS)
        if _least_weights(manifest) > len(weights):
            raise archive.damaged("the weights are too few for the vocabulary")
        labels = manifest.vocabulary
        if len(labels.upos) * (len(labels.xpos) + len(labels.feats)) > _MAX_TAG_PAIRS:
            raise archive.damaged("it has more tags than any treebank")
        with one_thread():
            network = Network(manifest)
            try:
                fill_tensors(network.state_dict(), parse_tensors(weights))
            except ValueError as error:
                raise archive.damaged(str(error)) from None
            return cls(manifest, network.to(place))

    def annotate(
        self, sentences: Iterable[Sentence], *, lexicon: Lexicon | None = None, keep: bool = False
    ) -> Iterator[Prediction]:
        """Yield each sentence with new annotation, in order. Any thread may call this at any time.

        `lexicon` is consulted before the model's own. With `keep`, the lemmas, tags and features
        that the words have are kept; without it, only the forms are looked at.
        """
        predictor = self._predictor(lexicon, keep=keep)
        workers = min(count_cores(), _MAX_WORKERS)
        pending: deque[Future[list[Prediction]]] = deque()
        pool = worker_threads(workers)
        try:
            for chunk in _chunks(sentences, _BATCHES_IN_A_CHUNK * predictor.batch_words):
                pending.append(pool.submit(predictor.predict, chunk))
                if len(pending) > workers:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def advise(self, sentence: Sentence, *, lexicon: Lexicon | None = None) -> Advice:
        """Decode one sentence around the cells that it has, and rank each cell's values."""
        with one_thread():
            return self._predictor(lexicon, keep=True).advise(sentence)

    def _predictor(self, lexicon: Lexicon | None, *, keep: bool) -> Predictor:
        return Predictor(
            self.network, self._tags, self._relations, self._known, lexicon=lexicon, keep=keep
        )


def _chunks(sentences: Iterable[Sentence], rows: int) -> Iterator[list[Sentence]]:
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


def _least_weights(manifest: Manifest) -> int:
    """A floor on the bytes of weights, checked before a manifest gets the memory it asks for."""
    labels, settings = manifest.vocabulary, manifest.settings
    outputs = sum(
        map(len, (labels.upos, labels.xpos, labels.feats, labels.rules, labels.relations))
    )
    lstms = settings.lstm_layers * 8 * settings.lstm_width**2
    return len(labels.features) * settings.embedding_width + outputs * settings.head_width + lstms
