"""The sentences of a batch that nobody has seen, whose pre-annotation may still be improved."""

from collections.abc import Iterable

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_corpus.batches import IS_DRAWN
from emenda_corpus.revisions import find_sentence, handed_out
from emenda_corpus.tables import FEW_IN_ORDER, UNANNOTATED, BatchRow, DrawnRow, SentenceRow
from emenda_treebank.sentence import Sentence, blocks_of


def mark_batch(session: Session, batch: BatchRow, *, unseen: bool) -> None:
    rows = update(DrawnRow).filter_by(corpus=batch.corpus, batch=batch.number)
    session.execute(rows.values(unseen=unseen))


def numbers(session: Session, batch: BatchRow) -> list[int]:
    drawn = select(DrawnRow.sentence).filter_by(
        corpus=batch.corpus, batch=batch.number, unseen=True
    )
    # As an expression, so that SQLite starts from the batch and not from the status.
    waiting = drawn.join(SentenceRow, IS_DRAWN).where(SentenceRow.status.concat("") == UNANNOTATED)
    return [] if batch.closed_at else list(session.scalars(waiting.order_by(*FEW_IN_ORDER)))


def drawn_if_unseen(session: Session, corpus: str, sent_id: str) -> DrawnRow | None:
    row = find_sentence(session, corpus, sent_id)
    drawn = row and session.get(DrawnRow, (corpus, row.number))
    return drawn if drawn and drawn.unseen else None


def preannotate_again(
    session: Session, batch: BatchRow, sentences: Iterable[Sentence]
) -> list[str]:
    """The IDs of those that were still unseen, and still had these words."""
    replaced, waiting = [], set(numbers(session, batch))
    for sentence in sentences:
        row = find_sentence(session, batch.corpus, sentence.sent_id or "")
        if row is None or row.number not in waiting:
            continue
        history = handed_out(session, row)
        [shown], drawn = history.shown, history.drawn
        same = [word.form for word in shown.words] == [word.form for word in sentence.words]
        if drawn and same and not history.saves:
            drawn.shown = shown.with_annotation(word[2:8] for word in sentence.words).to_conllu()
            replaced.append(row.sent_id)
    return replaced


def update_confidence(blobs: BlobStore, batch: BatchRow, lines: dict[str | None, bytes]) -> None:
    """Its lines are in the order of the first pre-annotation. `lines` are by sentence ID."""
    if batch.preannotation and batch.confidence and lines:
        first = blocks_of(blobs.read(batch.preannotation).decode())
        old = zip(first, blobs.read(batch.confidence).splitlines(keepends=True), strict=True)
        new = (lines.get(Sentence.from_conllu(block).sent_id, line) for block, line in old)
        batch.confidence = blobs.put_bytes(b"".join(new))
