"""Batches: the pool that they are drawn from, what the annotator is shown, and their closing."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from pathlib import PurePath
from random import Random
from typing import Any, TypeVar

from sqlalchemy import Select, and_, func, insert, select
from sqlalchemy.orm import Session, aliased

from emenda_common.blobs import BlobStore
from emenda_common.errors import Conflict, NotFound
from emenda_common.stubs import corpus_pb2 as pb
from emenda_common.stubs.sampling_pb2 import Pool
from emenda_common.tables import now
from emenda_corpus import corpora, exports
from emenda_corpus.chunking import chunks
from emenda_corpus.tables import (
    CORRECTED,
    FEW_IN_ORDER,
    GONE,
    IMPORTED,
    IN_ORDER,
    IN_POOL,
    UNANNOTATED,
    BatchRow,
    DrawnRow,
    FileRow,
    RevisionRow,
    SentenceRow,
)
from emenda_treebank.sentence import Sentence

_Query = TypeVar("_Query", bound=Select[*tuple[Any, ...]])
IS_DRAWN = and_(DrawnRow.corpus == SentenceRow.corpus, DrawnRow.sentence == SentenceRow.number)


def pool_of(session: Session, corpus: str, file: str) -> Pool:
    available = and_(SentenceRow.status == UNANNOTATED, DrawnRow.batch.is_(None))
    query = (
        select(SentenceRow.number, SentenceRow.words, SentenceRow.length, available)
        .add_columns(SentenceRow.fingerprint)
        .outerjoin(DrawnRow, IS_DRAWN)
        .where(SentenceRow.corpus == corpus, SentenceRow.status.in_(IN_POOL))
        .order_by(*IN_ORDER)
    )
    if file:
        named = [row.number for row in files_named(session, corpus, file)]
        query = query.where(SentenceRow.file.in_(named))
    pool = Pool()
    for rows in session.execute(query.execution_options(yield_per=20_000)).partitions():
        numbers, words, lengths, free, fingerprints = zip(*rows, strict=True)
        pool.MergeFrom(Pool(sentences=numbers, words=words, lengths=lengths, available=free))
        pool.texts.extend(int(each[:16], 16) for each in fingerprints)
    return pool


def files_named(session: Session, corpus: str, name: str) -> list[FileRow]:
    files = session.scalars(select(FileRow).filter_by(corpus=corpus).order_by(FileRow.number))
    if named := [row for row in files if name in (row.name, PurePath(row.name).name)]:
        return named
    raise NotFound(f"No file named {name!r} was imported into {corpus}.")


def create_batch(session: Session, request: pb.CreateBatchRequest) -> None:
    corpus, number, sentences = request.corpus, request.round, request.sentences
    if session.get(BatchRow, (corpus, number)):
        return
    require_undrawn(session, corpus, sentences)
    settings = corpora.settings_of(corpora.find_corpus(session, corpus))
    doubles = ceil(round(settings["double_share"] * len(sentences), 6))
    twice = set(Random(f"{settings['seed']}/{number}/twice").sample(list(sentences), doubles))
    session.add(BatchRow(corpus=corpus, number=number))
    session.flush()
    key, chosen = {"corpus": corpus, "batch": number}, set(request.chosen)
    for chunk in chunks(sentences):
        rows = [key | {"sentence": n, "twice": n in twice, "chosen": n in chosen} for n in chunk]
        session.execute(insert(DrawnRow), rows)


def require_undrawn(session: Session, corpus: str, sentences: Sequence[int]) -> None:
    for chunk in chunks(sentences):
        free = select(func.count()).select_from(SentenceRow).outerjoin(DrawnRow, IS_DRAWN)
        free = free.where(
            SentenceRow.corpus == corpus,
            SentenceRow.number.in_(chunk),
            SentenceRow.status == UNANNOTATED,
            DrawnRow.batch.is_(None),
        )
        if session.scalar(free) != len(chunk):
            raise Conflict("Some of the sentences were drawn, corrected or made gold meanwhile.")


def find_batch(session: Session, corpus: str, number: int) -> BatchRow:
    if (batch := session.get(BatchRow, (corpus, number))) is None:
        raise NotFound(f"Round {number} of {corpus} has no batch.")
    return batch


def count_batch(session: Session, batch: BatchRow) -> pb.Batch:
    result = pb.Batch(drawn=pb.Size(), corrected=pb.Size())
    sizes = _in_batch(select(SentenceRow.status, SentenceRow.words, DrawnRow.readings), batch)
    for status, words, readings in session.execute(sizes):
        result.unread += status != CORRECTED and not readings
        for size in (result.drawn, result.corrected)[: 1 + (status == CORRECTED)]:
            size.sentences += 1
            size.words += words
    return result


def batch_texts(session: Session, batch: BatchRow, *, remaining: bool) -> Iterator[str]:
    """Each sentence as it was last saved or, until it is, as it was pre-annotated."""
    later = aliased(RevisionRow)
    latest = (
        select(func.max(later.number))
        .where(later.corpus == SentenceRow.corpus, later.sentence == SentenceRow.number)
        .where(~later.aside)
        .scalar_subquery()
    )
    query = _in_batch(select(RevisionRow.kind, RevisionRow.conllu, DrawnRow.shown), batch).join(
        RevisionRow,
        and_(
            RevisionRow.corpus == SentenceRow.corpus,
            RevisionRow.sentence == SentenceRow.number,
            RevisionRow.number == latest,
        ),
    )
    if remaining:
        query = query.where(SentenceRow.status != CORRECTED)
    for kind, conllu, shown in session.execute(query):
        yield shown if kind == IMPORTED and shown else conllu


def set_preannotation(session: Session, batch: BatchRow, sentences: Iterable[Sentence]) -> None:
    rows = session.scalars(_in_batch(select(DrawnRow), batch)).all()
    for row, sentence in zip(rows, sentences, strict=True):
        row.shown = sentence.to_conllu()


def close_batch(session: Session, blobs: BlobStore, batch: BatchRow) -> None:
    """Freeze what the correction rate and the training will be computed from."""
    query = _in_batch(select(DrawnRow.shown, RevisionRow.conllu, SentenceRow.words), batch)
    query = query.join(RevisionRow, exports.IS_ACCEPTED).where(SentenceRow.status == CORRECTED)
    rows = session.execute(query).all()
    batch.corrected_sentences = len(rows)
    batch.corrected_words = sum(row.words for row in rows)
    batch.shown = blobs.put_text(row.shown for row in rows)
    batch.corrections = blobs.put_text(row.conllu for row in rows)
    batch.snapshot, size = exports.export(session, blobs, batch.corpus, CORRECTED, transfer=False)
    batch.snapshot_words = size.words
    batch.closed_at = now()


def _in_batch(query: _Query, batch: BatchRow) -> _Query:
    """The query over a batch's sentences, in the order of import."""
    # As a list of numbers: given only the join, SQLite walks through the whole corpus.
    member = aliased(DrawnRow)
    numbers = select(member.sentence).filter_by(corpus=batch.corpus, batch=batch.number)
    return (
        query.select_from(SentenceRow)
        .join(DrawnRow, IS_DRAWN)
        .where(SentenceRow.corpus == batch.corpus, SentenceRow.number.in_(numbers))
        .where(SentenceRow.status.not_in(GONE))
        .order_by(*FEW_IN_ORDER)
    )
