"""Annotates with Stanza's tagger, then the lexicon and its lemmatizer, then its parser."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from stanza import Document

from emenda_parser.advice import OPTIONS, Advice, Option, around, likeliest
from emenda_parser.given_heads import GivenHeads, head_id, rank_heads
from emenda_parser.lemmas import KnownWords
from emenda_parser.model import Prediction
from emenda_parser.stanza_engine.arc_scores import ArcScores, relation_labels, score_arcs
from emenda_parser.stanza_engine.tag_scores import TagScores, score_tags
from emenda_parser.stanza_engine.treebank_files import readable_feats
from emenda_parser.trees import best_trees
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import MISSING, Row, Sentence, compose

MAX_PARSED_WHOLE = 400
"""Stanza scores every relation of every arc at once, so a longer sentence goes in pieces."""

# Stanza's lemmatizer gives no probability, so its two sources have fixed weights.
_FROM_DICTIONARY = 0.95
_GENERATED = 0.5
_BETWEEN_PIECES = -100.0


class _Tagged(NamedTuple):
    cells: list[list[Option]]
    """[word, column]: lemma, UPOS, XPOS and features, each with the confidence in it."""
    lemmas: list[list[Option]]
    tags: list[TagScores]


class _Parsed(NamedTuple):
    cells: list[list[Option]]
    """[word, column]: head and relation."""
    options: list[list[list[Option]]]


class StanzaPredictor:
    def __init__(
        self, processors: Mapping[str, Any], known: KnownWords, lexicon: Lexicon | None
    ) -> None:
        self._processors = processors
        self._known = known
        self._lexicon = lexicon
        self._relations = relation_labels(processors["depparse"])
        self._not_root = np.array([each.partition(":")[0] != "root" for each in self._relations])

    @torch.no_grad()
    def predict(self, sentences: Sequence[Sentence], *, keep: bool) -> list[Prediction]:
        shown = [[Row(*word[: 6 if keep else 2]) for word in each.words] for each in sentences]
        tagged = self._tag(shown)
        tags = iter(tagged.cells)
        predictions = []
        for sentence, parsed in zip(sentences, self._parse(shown, tagged), strict=True):
            cells = [next(tags) + syntax for syntax in parsed.cells]
            predictions.append(
                Prediction(
                    sentence.with_annotation([value for value, _ in word] for word in cells),
                    np.array([[share for _, share in word] for word in cells], np.float32),
                )
            )
        return predictions

    @torch.no_grad()
    def advise(self, sentence: Sentence) -> Advice:
        tagged = self._tag([sentence.words])
        [parsed] = self._parse([sentence.words], tagged, ranked=True)
        cells = zip(tagged.cells, parsed.cells, strict=True)
        return Advice(
            around(sentence, ([value for value, _ in tags + syntax] for tags, syntax in cells)),
            [
                [tagged.lemmas[word], *(column.rank(word) for column in tagged.tags), *syntax]
                for word, syntax in enumerate(parsed.options)
            ],
        )

    def _tag(self, sentences: Sequence[Sequence[Row]]) -> _Tagged:
        words = [word for sentence in sentences for word in sentence]
        document = _document(sentences, [{} for _ in words])
        tags = score_tags(self._processors["pos"], document, [word.upos for word in words])
        upos = [_kept(word.upos, best) for word, best in zip(words, tags[0].best(), strict=True)]
        lemmas = self._lemmatize(sentences, [tag for tag, _ in upos])
        cells = []
        for word, (tag, sure), options, *others in zip(
            words, upos, lemmas, tags[1].best(), tags[2].best(), strict=True
        ):
            lemma, xpos, feats = ((value, share * sure) for value, share in (options[0], *others))
            lemma, xpos, feats = map(_kept, (word.lemma, *word[4:6]), (lemma, xpos, feats))
            cells.append([lemma, (tag, sure), xpos, feats])
        return _Tagged(cells, lemmas, tags)

    def _lemmatize(self, sentences: Sequence[Sequence[Row]], upos: list[str]) -> list[list[Option]]:
        """Each word's lemmas: the lexicon's comes before Stanza's."""
        forms = [compose(word.form) for sentence in sentences for word in sentence]
        own = [(form, 0.0) for form in forms]
        if processor := self._processors.get("lemma"):
            document = processor.process(_document(sentences, [{"upos": tag} for tag in upos]))
            listed = processor.trainer.skip_seq2seq(list(zip(forms, upos, strict=True)))
            own = [
                ((lemma or "").strip() or form, _FROM_DICTIONARY if known else _GENERATED)
                for form, lemma, known in zip(forms, document.get("lemma"), listed, strict=True)
            ]
        lemmas = []
        for form, tag, (lemma, share) in zip(forms, upos, own, strict=True):
            options = [(compose(lemma), share)]
            if known := self._known.lemma(form, tag, self._lexicon):
                options = likeliest([known, (compose(lemma), (1 - known[1]) * share)])
            lemmas.append(options)
        return lemmas

    def _parse(
        self, sentences: Sequence[Sequence[Row]], tagged: _Tagged, *, ranked: bool = False
    ) -> list[_Parsed]:
        fields = [
            {"lemma": lemma, "upos": upos, "xpos": xpos, "feats": readable_feats(feats)}
            for (lemma, _), (upos, _), (xpos, _), (feats, _) in tagged.cells
        ]
        pieces = [list(_pieces(words)) for words in sentences]
        places = [(n, part) for n, each in enumerate(pieces) for part in range(len(each))]
        document = _document([piece for each in pieces for piece in each], fields)
        waiting: dict[int, dict[int, ArcScores]] = {}
        parsed = {}
        # A sentence is decoded once its last piece is scored, since the scores are large.
        for piece, scores in score_arcs(self._processors["depparse"], document):
            number, part = places[piece]
            waiting.setdefault(number, {})[part] = scores
            if len(waiting[number]) == len(pieces[number]):
                in_order = [each for _, each in sorted(waiting.pop(number).items())]
                parsed[number] = self._decode(sentences[number], in_order, ranked=ranked)
        return [parsed[number] for number in range(len(sentences))]

    def _decode(self, words: Sequence[Row], pieces: list[ArcScores], *, ranked: bool) -> _Parsed:
        starts = range(0, len(words), MAX_PARSED_WHOLE)
        scores = np.full((len(words), len(words)), _BETWEEN_PIECES, np.float32)
        for start, piece in zip(starts, pieces, strict=True):
            inside = slice(start, start + MAX_PARSED_WHOLE)
            scores[inside, inside] = piece.heads.clip(_BETWEEN_PIECES)
            if start:  # what would be this piece's root hangs from the first piece's
                scores[inside, pieces[0].heads.diagonal().argmax()] += piece.heads.diagonal()
                scores[inside, pieces[0].heads.diagonal().argmax()] -= _BETWEEN_PIECES
                np.fill_diagonal(scores[inside, inside], _BETWEEN_PIECES)
        shares = torch.from_numpy(scores).softmax(1).numpy()
        given = GivenHeads.of(words)
        given.impose(scores)
        [tree] = best_trees(scores[None], np.array([len(words)]))
        tree[given.places] = given.heads
        cells = []
        relations = []
        for place, head in enumerate(tree.tolist()):
            sure = float(shares[place, head])
            relations.append([("root", sure)] if head == place else self._rank(pieces, place, head))
            cells.append([(head_id(place, head), sure), relations[-1][0]])
        options = zip(rank_heads(shares), relations, strict=True) if ranked else ()
        return _Parsed(cells, [[heads, likeliest(labels)] for heads, labels in options])

    def _rank(self, pieces: list[ArcScores], place: int, head: int) -> list[Option]:
        """The relations of an arc that is not the root's, the likeliest first."""
        piece, word = divmod(place, MAX_PARSED_WHOLE)
        if head // MAX_PARSED_WHOLE != piece or not self._not_root.any():
            return [("dep", 0.0)]
        scores = pieces[piece].relations[word, head % MAX_PARSED_WHOLE]
        shares = np.exp(scores - scores[self._not_root].max(), where=self._not_root, out=0 * scores)
        shares /= shares.sum()
        return [(self._relations[n], float(shares[n])) for n in np.argsort(-shares)[:OPTIONS]]


def _kept(cell: str, predicted: Option) -> Option:
    return predicted if cell == MISSING else (cell, 1.0)


def _pieces(words: Sequence[Row]) -> Iterator[Sequence[Row]]:
    for start in range(0, len(words), MAX_PARSED_WHOLE):
        yield words[start : start + MAX_PARSED_WHOLE]


def _document(sentences: Sequence[Sequence[Row]], fields: Sequence[dict[str, str]]) -> Any:
    """`fields` has what Stanza is told of each word, beside its form."""
    rest = iter(fields)
    return Document(
        [
            [
                {"id": number, "text": compose(word.form), **known}
                for number, (word, known) in enumerate(
                    zip(words, islice(rest, len(words)), strict=True), 1
                )
            ]
            for words in sentences
        ]
    )
