"""A corpus as CoNLL-U: as accepted, in shards, or filled in with predictions."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Result, and_, select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus.tables import EXCLUDED, IN_ORDER, RETIRED, UNANNOTATED, RevisionRow, SentenceRow
from emenda_treebank.marks import MARK, PREDICTED, status_mark
from emenda_treebank.provenance import begins_document, document_comments
from emenda_treebank.sentence import Sentence, blocks_of, split_comments

IS_ACCEPTED = and_(
    RevisionRow.corpus == SentenceRow.corpus,
    RevisionRow.sentence == SentenceRow.number,
    RevisionRow.number == SentenceRow.accepted,
)
ACCEPTED = (
    select(RevisionRow.conllu, SentenceRow.words)
    .select_from(SentenceRow)
    .join(RevisionRow, IS_ACCEPTED)
    .order_by(*IN_ORDER)
    .execution_options(yield_per=2000)
)


class _Documents:
    """Where a document's first sentence is excluded, its next one begins it."""

    def __init__(self) -> None:
        self._file = 0
        self._opening: list[str] = []

    def keep(self, text: str, status: str, file: int) -> str | None:
        if status == RETIRED:
            return None
        if status != EXCLUDED and not self._opening:
            return text
        comments, opening = split_comments(text)[0], self._opening * (file == self._file)
        if status == EXCLUDED:
            self._file = file
            self._opening = document_comments(comments) if begins_document(comments) else opening
            return None
        self._opening = []
        return text if begins_document(comments) else "\n".join([*opening, text])


def export(
    session: Session,
    blobs: BlobStore,
    corpus: str,
    status: str | None,
    *,
    transfer: bool,
    within: pb.Range | None = None,
    numbers: Sequence[int] = (),
) -> tuple[str, pb.Size]:
    """Write the accepted revisions to a blob, in the order of import."""
    query = ACCEPTED.where(SentenceRow.corpus == corpus)
    query = query.where(SentenceRow.status == status if status else SentenceRow.status != RETIRED)
    excluded = select(SentenceRow.number).filter_by(corpus=corpus, status=EXCLUDED).limit(1)
    documents = _Documents() if not status and session.scalar(excluded) else None
    if documents:
        query = query.add_columns(SentenceRow.status, SentenceRow.file)
    if numbers:
        query = query.where(SentenceRow.number.in_(numbers))
    if within:
        query = query.where(SentenceRow.place.between(within.first, within.last))
    size = pb.Size()

    def texts() -> Iterator[str]:
        result: Result[*tuple[Any, ...]] = session.execute(query)
        rows: Sequence[Any]
        for rows in result.partitions():
            if documents:
                kept = ((documents.keep(row[0], row[2], row[3]), row[1]) for row in rows)
                rows = [each for each in kept if each[0]]
            size.sentences += len(rows)
            size.words += sum(row[1] for row in rows)
            yield "".join(row[0] for row in rows)

    return blobs.put_text(texts(), transfer=transfer), size


def plan_shards(session: Session, request: pb.PlanShardsRequest) -> list[pb.Range]:
    query = (
        select(SentenceRow.place, SentenceRow.words)
        .filter_by(corpus=request.corpus, status=UNANNOTATED)
        .where(SentenceRow.place > request.after)
        .order_by(*IN_ORDER)
    )
    ranges: list[list[int]] = []
    room = 0
    for place, words in session.execute(query.execution_options(yield_per=20_000)):
        if room <= 0 and not (ranges and ranges[-1][1] == place):
            ranges.append([place, place])
            room = request.words
        ranges[-1][1] = place
        room -= words
    return [pb.Range(first=first, last=last) for first, last in ranges]


def with_predictions(
    session: Session, blobs: BlobStore, request: pb.ExportWithPredictionsRequest
) -> Iterator[str]:
    """Both run in the order of import, so one shard in memory is enough."""
    predictions = (each for blob in request.shard_blobs for each in predictions_in(blobs, blob))
    predicted_id, predicted = next(predictions, (None, ""))
    query = ACCEPTED.add_columns(
        SentenceRow.sent_id, SentenceRow.status, SentenceRow.accepted, SentenceRow.file
    )
    documents = _Documents()
    for text, _, sent_id, status, accepted, file in session.execute(
        query.where(SentenceRow.corpus == request.corpus)
    ):
        marks = [status_mark(status)]
        if sent_id == predicted_id:
            if prediction_stands(predicted, text, status, accepted):
                text, marks = predicted, [status_mark(PREDICTED)]
                marks.append(f"{MARK}model = {request.model}")
            predicted_id, predicted = next(predictions, (None, ""))
        if kept := documents.keep(text, status, file):
            comments, rows = split_comments(kept)
            yield "\n".join([*(c for c in comments if not c.startswith(MARK)), *marks, rows])


def predictions_in(blobs: BlobStore, shard: str) -> Iterator[tuple[str | None, str]]:
    """Each sentence's ID and text."""
    for block in blocks_of(blobs.read(shard).decode()):
        yield Sentence(split_comments(block)[0], ()).sent_id, block


def prediction_stands(predicted: str, text: str, status: str, accepted: int) -> bool:
    """A prediction is void once the sentence is corrected or its transcription is revised."""
    return status == UNANNOTATED and (accepted == 1 or _same_words(text, predicted))


def _same_words(one: str, other: str) -> bool:
    a, b = Sentence.from_conllu(one), Sentence.from_conllu(other)
    return (a.comments, [(*r[:2], r.misc) for r in a.rows]) == (
        b.comments,
        [(*r[:2], r.misc) for r in b.rows],
    )
