"""Sentences in their order: their neighbours, and putting new ones among them."""

from collections.abc import Sequence
from itertools import count

from sqlalchemy import func, select, tuple_, update
from sqlalchemy.orm import Session

from emenda_corpus.arrivals import MAX_ID_LENGTH, digest, sizes
from emenda_corpus.revisions import add_revision, find_sentence
from emenda_corpus.tables import IMPORTED, IN_ORDER, RETIRED, FileRow, SentenceRow
from emenda_treebank.sentence import Sentence


def next_number(session: Session, table: type[FileRow | SentenceRow], corpus: str) -> int:
    return (session.scalar(select(func.max(table.number)).where(table.corpus == corpus)) or 0) + 1


def neighbours(session: Session, row: SentenceRow, step: int) -> Sequence[SentenceRow]:
    """Up to `step` sentences of the same file after this one or, if negative, before it."""
    position, own = tuple_(*IN_ORDER), tuple_(row.place, row.part)
    query = select(SentenceRow).where(
        SentenceRow.corpus == row.corpus,
        SentenceRow.status != RETIRED,
        position > own if step > 0 else position < own,
    )
    order = IN_ORDER if step > 0 else [column.desc() for column in IN_ORDER]
    found = session.scalars(query.order_by(*order).limit(abs(step)))
    return [each for each in found if each.file == row.file]


def free_id(session: Session, corpus: str, wanted: str) -> str:
    stem = wanted[: MAX_ID_LENGTH - 10]
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not find_sentence(session, corpus, name))


def put_beside(
    session: Session,
    neighbour: SentenceRow,
    sentence: Sentence,
    status: str,
    annotator: str,
    *,
    written_id: str = "",
    before: bool = False,
) -> SentenceRow:
    """A new sentence with a free ID. Without a `written_id`, no import takes it for its own."""
    part = neighbour.part + (not before)
    later = update(SentenceRow).filter_by(corpus=neighbour.corpus, place=neighbour.place)
    session.execute(later.where(SentenceRow.part >= part).values(part=SentenceRow.part + 1))
    fingerprint, (words, length) = digest(sentence.characters), sizes(sentence)
    row = SentenceRow(
        corpus=neighbour.corpus,
        number=next_number(session, SentenceRow, neighbour.corpus),
        place=neighbour.place,
        part=part,
        file=neighbour.file,
        sent_id=sentence.sent_id,
        written_id=written_id,
        fingerprint=fingerprint,
        origin=digest(f"{written_id}\n{fingerprint}"),
        status=status,
        words=words,
        length=length,
        accepted=1,
    )
    session.add(row)
    session.flush()
    add_revision(session, row, sentence, IMPORTED, annotator, None)
    return row
