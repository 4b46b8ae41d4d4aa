"""The probabilities behind the choices of Stanza's tagger, which returns only the winners."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from stanza.models.common.vocab import EMPTY_ID, VOCAB_PREFIX_SIZE, CompositeVocab
from stanza.models.pos.data import Dataset
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence

from emenda_parser.advice import OPTIONS, Option, likeliest
from emenda_parser.vocabulary import number_labels
from emenda_treebank.sentence import MISSING

_COLUMNS = ("upos", "xpos", "feats")
_BATCH_SENTENCES = 250
_BATCH_WORDS = 5000


class TagScores(NamedTuple):
    """One column. Stanza predicts each feature, and each letter of some XPOS, as its own slot."""

    vocabulary: Any
    slots: list[NDArray[np.float32]]  # each [word, value]

    def best(self) -> list[Option]:
        numbers = np.stack([slot.argmax(1) for slot in self.slots], 1).tolist()
        shares = np.prod([slot.max(1) for slot in self.slots], 0).tolist()
        return list(zip(map(self._spell, numbers), shares, strict=True))

    def rank(self, word: int) -> list[Option]:
        beam: list[tuple[list[int], float]] = [([], 1.0)]
        for slot in self.slots:
            values = np.argsort(-slot[word])[:OPTIONS].tolist()
            longer = [([*n, v], share * float(slot[word, v])) for n, share in beam for v in values]
            beam = sorted(longer, key=lambda each: -each[1])[:OPTIONS]
        return likeliest((self._spell(numbers), share) for numbers, share in beam)

    def _spell(self, numbers: list[int]) -> str:
        if not isinstance(self.vocabulary, CompositeVocab):
            return MISSING if numbers == [EMPTY_ID] else str(self.vocabulary.id2unit(numbers[0]))
        value: str = self.vocabulary.id2unit(numbers)
        # Stanza puts capitals first, and CoNLL-U orders features without regard to case.
        return "|".join(sorted(value.split("|"), key=str.lower)) if self.vocabulary.keyed else value


def score_tags(processor: Any, document: Any, given_upos: Sequence[str]) -> list[TagScores]:
    """UPOS, XPOS and features of a document's words. The last two follow a given UPOS."""
    model, vocabulary = processor.trainer.model, processor.vocab
    outputs = {name: _output_layers(model, name) for name in _COLUMNS}
    lengths = [len(each.words) for each in document.sentences]
    by_sentence = torch.split(torch.arange(sum(lengths)), lengths)
    tags = vocabulary["upos"].unmap(range(len(vocabulary["upos"])))
    given = torch.from_numpy(number_labels(given_upos, tags))
    seen: dict[nn.Module, list[Tensor]] = {x: [] for each in outputs.values() for x in each}
    order: list[Tensor] = []

    def watch(layer: nn.Module, _: Any, scores: Tensor) -> Tensor:
        scores = scores.clone()
        reserved = [n for n in range(VOCAB_PREFIX_SIZE) if n != EMPTY_ID or layer is model.upos_clf]
        scores[:, reserved] = -torch.inf
        seen[layer].append(scores.softmax(1).cpu())
        if layer is model.upos_clf:
            wanted = given[order[-1]]
            rows = (wanted >= VOCAB_PREFIX_SIZE).nonzero()[:, 0]
            scores[rows, wanted[rows]] = scores.max() + 1
        return scores

    with ExitStack() as hooks:
        for layer in seen:
            hooks.enter_context(layer.register_forward_hook(watch))
        for batch in _batches(processor, document):
            # The layers see a batch's words packed: every first word, then every second.
            sentences = [by_sentence[batch.idx[each]] for each in batch.orig_idx]
            order.append(pack_sequence(sentences).data)
            processor.trainer.predict(batch)
    places = torch.cat(order).argsort()
    return [
        TagScores(vocabulary[name], [torch.cat(seen[x])[places].numpy() for x in outputs[name]])
        for name in _COLUMNS
    ]


def _output_layers(model: Any, column: str) -> list[nn.Module]:
    layers = model.upos_clf if column == "upos" else model.tag_clf[column]
    return list(layers) if isinstance(layers, nn.ModuleList) else [layers]


def _batches(processor: Any, document: Any) -> Iterator[Any]:
    dataset = Dataset(
        document, processor.config, processor.pretrain, vocab=processor.vocab, evaluation=True
    )
    yield from dataset.to_length_limited_loader(_BATCH_SENTENCES, _BATCH_WORDS)
