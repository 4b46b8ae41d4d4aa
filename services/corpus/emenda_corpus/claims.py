"""Who is working on which sentence."""

from datetime import timedelta

from sqlalchemy.orm import Session

from emenda_common.tables import now
from emenda_corpus.tables import ClaimRow, SentenceRow

HOLD = timedelta(minutes=15)
"""After this long without a sign of life, a sentence is given to others."""


def claim_of(session: Session, row: SentenceRow, annotator: str) -> ClaimRow:
    key = {"corpus": row.corpus, "sentence": row.number, "annotator": annotator}
    if (claim := session.get(ClaimRow, key)) is None:
        session.add(claim := ClaimRow(**key))
    return claim


def hold(session: Session, row: SentenceRow, annotator: str) -> ClaimRow:
    claim = claim_of(session, row, annotator)
    claim.held_until = now() + HOLD
    return claim
