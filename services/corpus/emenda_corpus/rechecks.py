"""Second looks at corrected sentences. One that changes nothing leaves no revision to show it."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Mapped, Session

from emenda_common.tables import NumberKey, Table, now
from emenda_corpus.tables import SentenceRow


class RecheckRow(Table):
    __tablename__ = "rechecks"

    sentence: Mapped[NumberKey]
    revision: Mapped[int]
    accepted_at: Mapped[datetime]


def record(session: Session, row: SentenceRow) -> None:
    key = {"corpus": row.corpus, "sentence": row.number}
    session.merge(RecheckRow(**key, revision=row.accepted, accepted_at=now()))


def since(session: Session, corpus: str, time: datetime) -> list[str]:
    """The IDs of those that have not changed again."""
    query = select(SentenceRow.sent_id).where(
        RecheckRow.corpus == corpus,
        RecheckRow.accepted_at > time,
        SentenceRow.corpus == corpus,
        SentenceRow.number == RecheckRow.sentence,
        SentenceRow.accepted == RecheckRow.revision,
    )
    return list(session.scalars(query))
