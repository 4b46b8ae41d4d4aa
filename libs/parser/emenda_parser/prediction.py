"""Annotates a chunk of sentences with a network."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from emenda_parser.advice import Advice, around
from emenda_parser.batching import Batch, Numbers
from emenda_parser.given_heads import GivenHeads, rank_heads
from emenda_parser.lemmas import Lemmas
from emenda_parser.model import Prediction
from emenda_parser.reading import Reader
from emenda_parser.tagging import Column, Labeller, TagChooser
from emenda_parser.trees import arc_probabilities, best_trees
from emenda_treebank.sentence import COLUMNS, Sentence


class Predictor:
    """One stream of sentences with one lexicon. Several threads may give it chunks at once."""

    def __init__(
        self, reader: Reader, tags: TagChooser, relations: Labeller, lemmas: Lemmas
    ) -> None:
        self._reader = reader
        self._network = reader.network
        self._tags = tags
        self._relations = relations
        self._lemmas = lemmas
        self.batch_words = reader.batch_words

    @torch.inference_mode()
    def predict(self, sentences: Sequence[Sentence]) -> list[Prediction]:
        by_sentence = [sentence.words for sentence in sentences]
        words = [word for each in by_sentence for word in each]
        forms = [word.form for word in words]
        lengths = np.array([len(each) for each in by_sentence])
        starts = np.cumsum(lengths) - lengths
        cells = np.empty((len(words), len(COLUMNS)), object)
        confidence = np.empty(cells.shape, np.float32)
        for batch, states in self._reader.read(by_sentence):
            numbers = batch.words.tolist()
            kept = [words[number] for number in numbers] if self._reader.keep else None
            own_forms = [forms[number] for number in numbers]
            columns = self._tags.choose(states, batch, own_forms, kept, self._lemmas)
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
        [(batch, states)] = self._reader.read([words])
        tags = self._tags.choose(states, batch, forms, words, self._lemmas)
        options = self._tags.rank(states, batch, words, tags[1].values.tolist(), self._lemmas)

        given = GivenHeads.of(words)
        scores = self._network.heads(states, batch, None)
        alone = scores[0].softmax(1).cpu().numpy()
        given.impose(scores[0])
        arcs = arc_probabilities(scores, batch.tensor(batch.present)).cpu().numpy()
        weights = arcs.copy()
        weights[0][given] = len(words) + 1  # more than all the other arcs together
        trees = best_trees(weights, batch.lengths)
        trees[0, given.places] = given.heads  # even in a cycle, which is the person's to mend
        relation_scores = self._score_relations(states, batch, scores, trees)
        syntax = self._label(batch, arcs, trees, relation_scores)
        arcs[0, given.places] = alone[given.places]
        options.append(rank_heads(arcs[0]))
        relations = self._relations.rank(relation_scores)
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
        trees = best_trees(arcs, batch.lengths)
        return self._label(batch, arcs, trees, self._score_relations(states, batch, scores, trees))

    def _score_relations(
        self, states: Tensor, batch: Batch, scores: Tensor, trees: Numbers
    ) -> Tensor:
        heads = scores.argmax(2).cpu().numpy() if self._network.labels_likeliest_head else trees
        return self._network.relations(states, heads[batch.present], batch, None)

    def _label(
        self, batch: Batch, arcs: NDArray[np.float32], trees: Numbers, relation_scores: Tensor
    ) -> tuple[Column, Column]:
        heads = trees[batch.present]
        sure = np.take_along_axis(arcs, trees[:, :, None], 2)[batch.present][:, 0]
        _, relations = self._relations.pick(relation_scores)
        is_root = heads == batch.place
        relations.values[is_root], relations.confidence[is_root] = "root", sure[is_root]
        ids = np.array([str(number) for number in range(arcs.shape[1] + 1)], object)
        return Column(ids[np.where(is_root, 0, heads + 1)], sure), relations
