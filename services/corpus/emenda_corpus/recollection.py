"""Keeps the precedents of the corpora that people are working on, and follows their changes."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from sqlalchemy import func, select, tuple_
from sqlalchemy.orm import Session

from emenda_common.stubs import workbench_pb2 as pb
from emenda_corpus import corpora
from emenda_corpus.chunking import chunks
from emenda_corpus.tables import CORRECTED, RevisionRow, SentenceRow
from emenda_treebank.precedents import Precedent, Precedents
from emenda_treebank.sentence import MISSING, Sentence
from emenda_treebank.validation import registered_labels

MAX_WORDS = 200_000
"""Of a larger treebank, only the sentences imported last are precedents."""
_CORPORA = 32


class _Kept:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.precedents = Precedents()
        self.state: tuple[object, ...] = ()
        self.sentences: dict[tuple[int, int], str] = {}
        """The text of each revision that is in the precedents."""


class Recollection:
    def __init__(self) -> None:
        self._kept = lru_cache(_CORPORA)(lambda _: _Kept())

    def compare(self, session: Session, corpus: str, sentence: Sentence) -> list[pb.Comparison]:
        with self._current(session, corpus) as precedents:
            return [
                pb.Comparison(
                    phrase=each.phrase,
                    in_phrase=map(_view, each.in_phrase),
                    of_word=map(_view, each.of_word),
                    differs=each.differs,
                )
                for each in precedents.compare(sentence.sent_id or "", sentence)
            ]

    def labels(self, session: Session, corpus: str) -> pb.GetLabelsResponse:
        settings = corpora.settings_of(corpora.find_corpus(session, corpus))
        upos, relations, features = registered_labels(settings["language"])
        pairs = {f"{name}={value}" for name, values in features.items() for value in values}
        universal = {"upos": upos, "xpos": set(), "feats": pairs, "deprel": relations}
        with self._current(session, corpus) as precedents:
            used = {column: +Counter(precedents.labels[column]) for column in universal}
        inventory = {}
        for column, labels in universal.items():
            own = [label for label, _ in used[column].most_common() if label != MISSING]
            inventory[column] = dict.fromkeys([*own, *settings["labels"][column], *sorted(labels)])
        return pb.GetLabelsResponse(**inventory)

    @contextmanager
    def _current(self, session: Session, corpus: str) -> Iterator[Precedents]:
        """Any replica may have taken a save, so each use compares what is kept with the records."""
        kept, own = self._kept(corpus), {"corpus": corpus, "status": CORRECTED}
        # A sentence's accepted revision only ever rises.
        sums = (func.count(), func.sum(SentenceRow.number), func.sum(SentenceRow.accepted))
        state = tuple(
            session.execute(select(*sums).select_from(SentenceRow).filter_by(**own)).one()
        )
        with kept.lock:
            if kept.state != state:
                _follow(session, corpus, kept)
                kept.state = state
            yield kept.precedents


def _follow(session: Session, corpus: str, kept: _Kept) -> None:
    query = select(SentenceRow.number, SentenceRow.accepted, SentenceRow.words)
    query = query.filter_by(corpus=corpus, status=CORRECTED).order_by(
        (SentenceRow.number + 0).desc()
    )
    wanted, room = set(), MAX_WORDS
    for number, accepted, words in session.connection().execute(query).all():
        if (room := room - words) < 0:
            break
        wanted.add((number, accepted))
    for key in kept.sentences.keys() - wanted:
        sentence = Sentence.from_conllu(kept.sentences.pop(key))
        kept.precedents.remove(sentence.sent_id or "", sentence)
    key_columns = (RevisionRow.sentence, RevisionRow.number)
    for chunk in chunks(sorted(wanted - kept.sentences.keys()), 500):
        texts = select(*key_columns, RevisionRow.conllu).filter_by(corpus=corpus)
        texts = texts.where(RevisionRow.sentence.in_([number for number, _ in chunk]))
        for number, accepted, conllu in session.execute(
            texts.where(tuple_(*key_columns).in_(chunk))
        ):
            sentence = Sentence.from_conllu(conllu)
            kept.precedents.add(sentence.sent_id or "", sentence)
            kept.sentences[number, accepted] = conllu


def _view(precedent: Precedent) -> pb.Precedent:
    cells = {column: value for column, value in precedent.decision._asdict().items() if value}
    return pb.Precedent(cells=cells, times=precedent.times, sent_id=precedent.sent_id)
