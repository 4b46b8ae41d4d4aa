"""Second looks at corrected sentences. One that changes nothing leaves no revision to show it."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Mapped, Session

from emenda_common.tables import NumberKey, Table, now
from emenda_corpus.tables import SentenceRow


class RecheckRow(Table):
    __tablename__ = "rechecks"

    sentence: Mapped[NumberKey]
    accepted_at: Mapped[datetime]


def record(session: Session, row: SentenceRow) -> None:
    session.merge(RecheckRow(corpus=row.corpus, sentence=row.number, accepted_at=now()))


def since(session: Session, corpus: str, time: datetime) -> list[str]:
    numbers = (
        select(RecheckRow.sentence).filter_by(corpus=corpus).where(RecheckRow.accepted_at > time)
    )
    ids = select(SentenceRow.sent_id).filter_by(corpus=corpus)
    return list(session.scalars(ids.where(SentenceRow.number.in_(numbers))))
