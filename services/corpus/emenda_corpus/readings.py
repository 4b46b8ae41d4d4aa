"""Where a save goes: into the shared line of work, or into one of two blind readings."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import update
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict
from emenda_corpus.revisions import HandedOut, add_revision, in_line, is_blind, revisions_of
from emenda_corpus.tables import (
    DONE,
    DRAFT,
    EXCLUDED,
    RETIRED,
    TRANSCRIPTION,
    BatchRow,
    ClaimRow,
    DrawnRow,
    RevisionRow,
    SentenceRow,
)
from emenda_treebank.sentence import Sentence

READERS = 2


def why_closed(row: SentenceRow, history: HandedOut) -> str | None:
    """Why the sentence takes no save in this line of work."""
    if history.blind and history.drawn and history.drawn.readings >= READERS:
        return "takes no more readings, and awaits adjudication"
    return {EXCLUDED: "is excluded", RETIRED: "was split or merged"}.get(row.status)


def save(
    session: Session,
    row: SentenceRow,
    history: HandedOut,
    sentence: Sentence,
    kind: str,
    annotator: str,
    **details: Any,
) -> None:
    """Two readings that are the same leave nothing to adjudicate, and are accepted at once."""
    last = history.last_revision
    saved = add_revision(
        session, row, sentence, kind, annotator, last, aside=history.blind, **details
    )
    if history.blind and history.drawn:
        done = finished(revisions_of(session, row))
        history.drawn.readings = len(done)
        if len(done) == READERS and done[0].conllu == done[1].conllu:
            add_revision(session, row, sentence, DONE, annotator, saved)
    elif history.drawn and is_blind(row.status, history.drawn.twice):
        history.drawn.readings = (
            READERS  # an adjudicator's draft shows a reading, so none can follow
        )
    if kind == DONE:
        drafts = update(ClaimRow).filter_by(corpus=row.corpus, sentence=row.number, pending=DRAFT)
        if is_blind(row.status, history.blind):
            drafts = drafts.filter_by(annotator=annotator)
        session.execute(drafts.values(pending=None))


def require_disputed(session: Session, row: SentenceRow) -> None:
    """A manager may be its second reader, until both readings are in or its round is finished."""
    if not is_sealed(session, row):
        return
    drawn = session.get_one(DrawnRow, (row.corpus, row.number))
    if not (drawn.readings and session.get_one(BatchRow, (row.corpus, drawn.batch)).closed_at):
        raise Conflict(f"The sentence {row.sent_id} is still being read.")


def latest_readings(revisions: Sequence[RevisionRow]) -> list[RevisionRow]:
    """Each reader's last save."""
    own = (each for each in revisions if each.aside and in_line(each, each.annotator))
    return list({each.annotator: each for each in own}.values())


def finished(revisions: Sequence[RevisionRow]) -> list[RevisionRow]:
    return [each for each in latest_readings(revisions) if each.kind == DONE]


def is_sealed(session: Session, row: SentenceRow) -> bool:
    """Whether what each annotator does on it is hidden from the others."""
    drawn = session.get(DrawnRow, (row.corpus, row.number))
    if drawn is None or drawn.readings >= READERS:
        return False
    return is_blind(row.former_status or row.status, drawn.twice)


def visible(session: Session, row: SentenceRow, annotator: str) -> list[RevisionRow]:
    sealed = is_sealed(session, row)
    return [
        each
        for each in revisions_of(session, row)
        if not (sealed and each.aside) or each.annotator == annotator or each.kind == TRANSCRIPTION
    ]
