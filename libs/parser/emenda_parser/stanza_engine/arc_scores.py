"""The probabilities of heads and relations from Stanza's graph parser."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from stanza.models.common.vocab import VOCAB_PREFIX_SIZE
from stanza.models.depparse.data import DataLoader
from stanza.models.depparse.trainer import unpack_batch
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence

from emenda_parser.stanza_engine.parts import READS_FEATURES

_BATCH_WORDS = 1000
_ALONE_FROM = 100
_FEATS = 6
"""The place of the features among a batch's tensors."""


class ArcScores(NamedTuple):
    """Log probabilities for one sentence, with the root on the diagonal as `trees` has it."""

    heads: NDArray[np.float32]  # [dependent, head]
    relations: NDArray[np.float32]  # [dependent, head, relation]


def relation_labels(processor: Any) -> list[str]:
    vocabulary = processor.vocab["deprel"]
    return list(vocabulary.unmap(range(VOCAB_PREFIX_SIZE, len(vocabulary))))


def score_arcs(processor: Any, document: Any) -> Iterator[tuple[int, ArcScores]]:
    """Each sentence's number and scores, in any order."""
    model = processor.trainer.model.eval()
    batches = DataLoader(
        document,
        _BATCH_WORDS,
        processor.config,
        processor.pretrain,
        vocab=processor.vocab,
        evaluation=True,
        sort_during_eval=True,
        min_length_to_batch_separately=_ALONE_FROM,
    )
    done = 0
    for batch in batches:
        inputs, order, word_order, lengths, *rest = unpack_batch(batch, model.get_device())
        with _reading_features(model, inputs[_FEATS], lengths):
            _, (heads, _, relations) = model(*inputs, word_order, lengths, *rest)
        for row, (number, length) in enumerate(zip(order, lengths, strict=True)):
            scores = ArcScores(*(_root_on_diagonal(x[row], length) for x in (heads, relations)))
            yield batches.data_orig_idx[done + number], scores
        done += len(lengths)


def _root_on_diagonal(scores: NDArray[np.float32], length: int) -> NDArray[np.float32]:
    """Stanza has the root as a word before the first."""
    words, places = scores[1:length, 1:length].copy(), np.arange(length - 1)
    words[places, places] = scores[1:length, 0]
    return words


def _reading_features(model: Any, feats: Tensor, lengths: list[int]) -> AbstractContextManager[Any]:
    """Today's parser reads the tags a second time where 1.2.1's read the features."""
    sizes = model.args
    if not sizes.get(READS_FEATURES):
        return nullcontext()
    start = sizes["pretrain"] * sizes["transformed_dim"] + 2 * sizes["word_emb_dim"]
    start += sizes["tag_emb_dim"]
    slots = [table(feats[:, :, slot]) for slot, table in enumerate(model.ufeats_emb)]
    vectors = pack_padded_sequence(torch.stack(slots).sum(0), lengths, batch_first=True).data

    def replace(_: Any, arguments: tuple[Tensor, ...]) -> None:
        arguments[0][:, start : start + sizes["tag_emb_dim"]] = vectors

    hook: AbstractContextManager[Any] = model.worddrop.register_forward_pre_hook(replace)
    return hook
