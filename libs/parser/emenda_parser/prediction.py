"""Annotates a chunk of sentences with a network."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from emenda_parser.advice import OPTIONS, Advice, around, likeliest
from emenda_parser.batching import Batch, Numbers, fill_batches
from emenda_parser.lemmas import KnownWords
from emenda_parser.network import Network
from emenda_parser.tagging import Column, Labeller, TagChooser
from emenda_parser.trees import arc_probabilities, best_trees
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import COLUMNS, MISSING, Sentence

_CACHED_LEMMAS = 100_000
_RULED_OUT = -1e4


class Prediction(NamedTuple):
    sentence: Sentence
    confidence: NDArray[np.float32]
    """[word, column], in the order of `COLUMNS`, each from 0 to 1."""


class Predictor:
    """One stream of sentences with one lexicon. Several threads may give it chunks at once."""

    def __init__(
        self,
        network: Network,
        tags: TagChooser,
        relations: Labeller,
        known: KnownWords,
        *,
        lexicon: Lexicon | None,
        keep: bool,
    ) -> None:
        self._network = network
        self._tags = tags
        self._relations = relations
        self._keep = keep
        self._reader = network.encoder.reader(partial(known.entries, newer=lexicon))
        self._known_lemma = lru_cache(_CACHED_LEMMAS)(partial(known.lemma, newer=lexicon))
        self._device = next(network.parameters()).device
        # On a CPU, a batch of this size stays in the cache.
        self.batch_words = 1024 if self._device.type == "cpu" else 16_384

    @torch.inference_mode()
    def predict(self, sentences: Sequence[Sentence]) -> list[Prediction]:
        by_sentence = [sentence.words for sentence in sentences]
        words = [word for each in by_sentence for word in each]
        forms = [word.form for word in words]
        text = self._reader.read(forms)
        lengths = np.array([len(each) for each in by_sentence])
        starts = np.cumsum(lengths) - lengths
        cells = np.empty((len(words), len(COLUMNS)), object)
        confidence = np.empty(cells.shape, np.float32)
        order = np.argsort(lengths, kind="stable").tolist()
        for members in fill_batches(order, lengths, self.batch_words):
            batch = Batch(starts[members], lengths[members], self._device)
            numbers = batch.words.tolist()
            states = self._network(text, batch)
            kept = [words[number] for number in numbers] if self._keep else None
            own_forms = [forms[number] for number in numbers]
            columns = self._tags.choose(states, batch, own_forms, kept, self._known_lemma)
            for place, column in enumerate([*columns, *self._parse(states, batch)]):
                cells[batch.words, place], confidence[batch.words, place] = column
        rows = cells.tolist()
        return [
            Prediction(sentence.with_annotation(rows[start:end]), confidence[start:end])
            for sentence, start, end in zip(
                sentences, starts.tolist(), (starts + lengths).tolist(), strict=True
            )
        ]

    @torch.inference_mode()
    def advise(self, sentence: Sentence) -> Advice:
        words = sentence.words
        forms = [word.form for word in words]
        batch = Batch(np.array([0]), np.array([len(words)]), self._device)
        states = self._network(self._reader.read(forms), batch)
        tags = self._tags.choose(states, batch, forms, words, self._known_lemma)
        options = self._tags.rank(states, batch, words, tags[1].values.tolist(), self._known_lemma)

        given = np.array([place for place, word in enumerate(words) if word.head != MISSING], int)
        wanted = np.array([int(words[place].head) - 1 for place in given], int)
        wanted = np.where(wanted < 0, given, wanted)
        scores = self._network.heads(states, batch, None)
        alone = scores[0].softmax(1).cpu().numpy()
        scores[0, given] = _RULED_OUT
        scores[0, given, wanted] = 0
        arcs = arc_probabilities(scores, batch.tensor(batch.present)).cpu().numpy()
        weights = arcs.copy()
        weights[0, given, wanted] = len(words) + 1  # more than all the other arcs together
        trees = best_trees(weights, batch.lengths)
        trees[0, given] = wanted  # even where they make a cycle, which is the person's to mend
        syntax = self._label(states, batch, arcs, trees)
        arcs[0, given] = alone[given]
        options.append(
            [
                likeliest(
                    (str(0 if head == place else head + 1), float(shares[head]))
                    for head in np.argsort(-shares)[:OPTIONS].tolist()
                )
                for place, shares in enumerate(arcs[0])
            ]
        )
        relations = self._relations.rank(self._network.relations(states, trees[0], batch, None))
        options.append(
            [
                [("root", 1.0)] if head == place else ranked
                for place, (head, ranked) in enumerate(zip(trees[0], relations, strict=True))
            ]
        )
        cells = zip(*(column.values for column in (*tags, *syntax)), strict=True)
        return Advice(around(sentence, cells), [list(word) for word in zip(*options, strict=True)])

    def _parse(self, states: Tensor, batch: Batch) -> tuple[Column, Column]:
        """Heads and relations, from the tree with the most arcs expected to be right."""
        scores = self._network.heads(states, batch, None)
        arcs = arc_probabilities(scores, batch.tensor(batch.present)).cpu().numpy()
        return self._label(states, batch, arcs, best_trees(arcs, batch.lengths))

    def _label(
        self, states: Tensor, batch: Batch, arcs: NDArray[np.float32], trees: Numbers
    ) -> tuple[Column, Column]:
        heads = trees[batch.present]
        sure = np.take_along_axis(arcs, trees[:, :, None], 2)[batch.present][:, 0]
        _, relations = self._relations.pick(self._network.relations(states, heads, batch, None))
        is_root = heads == batch.place
        relations.values[is_root], relations.confidence[is_root] = "root", sure[is_root]
        ids = np.array([str(number) for number in range(arcs.shape[1] + 1)], object)
        return Column(ids[np.where(is_root, 0, heads + 1)], sure), relations
