"""A compact or latinpipe model: one network, or an ensemble."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial

from emenda_parser.advice import Advice
from emenda_parser.archive import ENCODERS, WEIGHTS, member_part
from emenda_parser.devices import count_cores, one_thread, worker_threads
from emenda_parser.ensemble import Ensemble
from emenda_parser.lemmas import KnownWords
from emenda_parser.manifest import NetworkManifest
from emenda_parser.model import Model, Prediction, chunks
from emenda_parser.network import Network
from emenda_parser.prediction import Predictor
from emenda_parser.reading import Reader
from emenda_parser.tagging import Labeller, TagChooser
from emenda_parser.weights import dump_tensors
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import Sentence

_BATCHES_IN_A_CHUNK = 10
# The Python between the tensor operations runs on one core at a time, so more would only wait.
_MAX_WORKERS = 4


class NetworkModel(Model):
    manifest: NetworkManifest

    def __init__(self, manifest: NetworkManifest, networks: Sequence[Network]) -> None:
        self.manifest = manifest
        self.networks = [each.eval() for each in networks]
        self.network = Ensemble(networks) if len(networks) > 1 else networks[0]
        self._device = next(networks[0].parameters()).device
        self._tags = TagChooser(self.network.tagger, manifest.vocabulary, self._device)
        self._relations = Labeller(manifest.vocabulary.relations, default="dep")
        self._known = KnownWords(manifest.lexicon, manifest.lemmas, analogy=manifest.analogy)

    def annotate(
        self, sentences: Iterable[Sentence], *, lexicon: Lexicon | None = None, keep: bool = False
    ) -> Iterator[Prediction]:
        predictor = self._predictor(lexicon, keep=keep)
        workers = min(count_cores(), _MAX_WORKERS)
        pending: deque[Future[list[Prediction]]] = deque()
        pool = worker_threads(workers)
        try:
            for chunk in chunks(sentences, _BATCHES_IN_A_CHUNK * predictor.batch_words):
                pending.append(pool.submit(predictor.predict, chunk))
                if len(pending) > workers:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def advise(self, sentence: Sentence, *, lexicon: Lexicon | None = None) -> Advice:
        with one_thread():
            return self._predictor(lexicon, keep=True).advise(sentence)

    def _predictor(self, lexicon: Lexicon | None, *, keep: bool) -> Predictor:
        entries = partial(self._known.entries, newer=lexicon)
        reader = Reader(self.network, self.manifest, entries, self._device, keep=keep)
        return Predictor(reader, self._tags, self._relations, self._known.with_lexicon(lexicon))

    def _weights(self) -> Iterator[tuple[str, bytes]]:
        for member, network in enumerate(self.networks):
            yield member_part(WEIGHTS, member), dump_tensors(network.state_dict())
            if network.pretrained and not (member and network.shares_encoders(self.networks[0])):
                yield member_part(ENCODERS, member), network.pretrained.to_bytes()
