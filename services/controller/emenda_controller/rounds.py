"""A round's row, and the moves that people ask of it."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict, NotFound
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2
from emenda_common.tables import now
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import (
    CORRECTING,
    DONE,
    FAILED,
    PRE_ANNOTATING,
    SAMPLING,
    TRAINING,
    RoundRow,
)


class Overtaken(Exception):
    """Someone else has moved the round on, so there is nothing left to record."""


def latest_round(session: Session, corpus: str) -> RoundRow | None:
    query = select(RoundRow).filter_by(corpus=corpus).order_by(RoundRow.number.desc())
    return session.scalar(query.limit(1))


def find_round(around: Surroundings, corpus: str, number: int) -> RoundRow:
    with around.read() as session:
        row = session.get(RoundRow, (corpus, number)) if number else latest_round(session, corpus)
    if row is None:
        around.setup(corpus)
        hint = f"no round {number}." if number else "no round yet. Begin with `emenda round start`."
        raise NotFound(f"The corpus {corpus} has {hint}")
    return row


@contextmanager
def changing(around: Surroundings, seen: RoundRow) -> Iterator[tuple[Session, RoundRow]]:
    """A transaction on the round, provided that it is still where it was seen."""
    with around.write() as session:
        row = session.get_one(RoundRow, (seen.corpus, seen.number))
        if (row.state, row.entered_at) != (seen.state, seen.entered_at):
            raise Overtaken
        yield session, row


def move(row: RoundRow, state: str, cause: str = "") -> None:
    moment = now()
    if row.state != FAILED:
        spent = row.seconds.get(row.state, 0) + (moment - row.entered_at).total_seconds()
        row.seconds = row.seconds | {row.state: round(spent, 3)}
    row.failed_in = row.state if state == FAILED else None
    row.state, row.entered_at, row.cause = state, moment, cause


def start(around: Surroundings, corpus: str, file: str) -> RoundRow:
    with around.read() as session:
        latest = latest_round(session, corpus)
    if latest and latest.state != DONE:
        return _under_way(latest)
    pool = around.services.corpus.GetPool(
        corpus_pb2.GetPoolRequest(corpus=corpus, file=file), timeout=LONG_DEADLINE
    )
    with around.blobs.using(pool.pool_blob):
        if not pool.available:
            raise Conflict(f"{file or corpus} has no sentence left to draw. Import more.")
    number = latest.number + 1 if latest else 1
    with around.write() as session:
        if (row := session.get(RoundRow, (corpus, number))) is None:
            session.add(row := RoundRow(corpus=corpus, number=number, state=SAMPLING, file=file))
    return row


def _under_way(row: RoundRow) -> RoundRow:
    if row.state in (SAMPLING, PRE_ANNOTATING):
        return row
    advice = {
        CORRECTING: "is waiting for corrections. Submit them, then `emenda round finish`.",
        FAILED: f"failed: {row.cause} Mend the cause, then `emenda round retry`.",
    }.get(row.state, f"is still {row.state}. `emenda round finish` waits for it.")
    raise Conflict(f"Round {row.number} of {row.corpus} {advice}")


def finish(around: Surroundings, seen: RoundRow) -> None:
    if seen.state in (SAMPLING, PRE_ANNOTATING):
        raise Conflict(f"Round {seen.number} of {seen.corpus} is still {seen.state}.")
    if seen.state != CORRECTING:
        return
    if not (batch := count_batch(around, seen)).corrected.sentences and batch.unread:
        raise Conflict(
            f"Round {seen.number} of {seen.corpus} has no corrected sentence yet. "
            "Accept some in the editor, or send some with `emenda round submit`."
        )
    with changing(around, seen) as (_, row):
        row.drawn_sentences, row.drawn_words = batch.drawn.sentences, batch.drawn.words
        move(row, TRAINING)
    # The training step would close it too, but a save made after this call must not count in it.
    close_batch(around, seen)


def retry(around: Surroundings, seen: RoundRow) -> None:
    if seen.failed_in is None:
        raise Conflict(f"Round {seen.number} of {seen.corpus} has not failed: it is {seen.state}.")
    with changing(around, seen) as (_, row):
        if seen.failed_in == TRAINING:
            row.run = None  # the next run takes the settings as they are now
        move(row, seen.failed_in)


def count_batch(around: Surroundings, row: RoundRow) -> corpus_pb2.Batch:
    """All zeros if none is drawn."""
    request = corpus_pb2.GetBatchRequest(corpus=row.corpus, round=row.number)
    return around.services.corpus.GetBatch(request).batch


def close_batch(around: Surroundings, row: RoundRow) -> corpus_pb2.CloseBatchResponse:
    request = corpus_pb2.CloseBatchRequest(corpus=row.corpus, round=row.number)
    return around.services.corpus.CloseBatch(request, timeout=LONG_DEADLINE)
