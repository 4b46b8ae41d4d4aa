"""A sentence's history, which only grows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from emenda_common.errors import NotFound
from emenda_common.messages import to_timestamp
from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus.arrivals import digest, sizes
from emenda_corpus.tables import (
    CONFLICT,
    CORRECTED,
    DONE,
    GOLD,
    IMPORTED,
    RESERVED,
    REVIEW,
    TRANSCRIPTION,
    UNANNOTATED,
    DrawnRow,
    RevisionRow,
    SentenceRow,
)
from emenda_treebank.sentence import Sentence

_ONCE_DONE = {UNANNOTATED: CORRECTED, REVIEW: CORRECTED, RESERVED: GOLD}


def find_sentence(session: Session, corpus: str, sent_id: str) -> SentenceRow | None:
    return session.scalar(select(SentenceRow).filter_by(corpus=corpus, sent_id=sent_id))


def require_sentence(session: Session, corpus: str, sent_id: str) -> SentenceRow:
    if (row := find_sentence(session, corpus, sent_id)) is None:
        raise NotFound(f"The corpus {corpus} has no sentence {sent_id!r}.")
    return row


def revisions_of(session: Session, row: SentenceRow) -> Sequence[RevisionRow]:
    """Oldest first."""
    query = select(RevisionRow).filter_by(corpus=row.corpus, sentence=row.number)
    return session.scalars(query.order_by(RevisionRow.number)).all()


def is_blind(status: str, twice: bool) -> bool:
    """Whether each annotator works on a reading of their own."""
    return twice and status == UNANNOTATED


def in_line(revision: Any, reader: str | None) -> bool:
    """Whether a revision is in the line of work that everyone shares, or in a blind `reader`'s."""
    if not revision.aside:
        return True
    return revision.annotator == reader and revision.kind not in (CONFLICT, TRANSCRIPTION)


@dataclass(frozen=True)
class HandedOut:
    """A sentence's history, as exports and the editor have shown it to one annotator."""

    line: Sequence[RevisionRow]
    drawn: DrawnRow | None
    blind: bool
    read: Sequence[RevisionRow] = ()
    """The annotator's own blind reading, once the sentence is settled."""

    @property
    def last_revision(self) -> RevisionRow:
        return self.line[-1]

    @cached_property
    def imported(self) -> Sentence:
        imports = [each for each in self.line if each.kind == IMPORTED]
        return Sentence.from_conllu((imports[-1] if imports else self.line[0]).conllu)

    @cached_property
    def shown(self) -> list[Sentence]:
        """The pre-annotation, if there is one."""
        return [Sentence.from_conllu(self.drawn.shown)] if self.drawn and self.drawn.shown else []

    @cached_property
    def saves(self) -> list[Sentence]:
        return [Sentence.from_conllu(each.conllu) for each in self.line if each.kind != IMPORTED]

    @property
    def versions(self) -> list[Sentence]:
        """Each version that can come back in a file, oldest first."""
        read = (Sentence.from_conllu(each.conllu) for each in self.read)
        return [*self.shown, *read, *self.saves] or [self.imported]

    @cached_property
    def latest(self) -> Sentence:
        last = self.last_revision
        if last.kind != IMPORTED:
            return Sentence.from_conllu(last.conllu)
        return self.shown[0] if self.shown else self.imported

    def has_had(self, sentence: Sentence) -> bool:
        """Whether some version had the same letters."""
        letters = sentence.characters
        return any(each.characters == letters for each in reversed(self.versions))


def handed_out(session: Session, row: SentenceRow, annotator: str | None = None) -> HandedOut:
    """Without an `annotator`, the line of work that everyone shares."""
    drawn = session.get(DrawnRow, (row.corpus, row.number))
    blind = annotator is not None and is_blind(row.status, bool(drawn and drawn.twice))
    own = [each for each in revisions_of(session, row) if in_line(each, annotator)]
    line = [each for each in own if blind or not each.aside]
    settled = not blind and row.status != UNANNOTATED
    return HandedOut(line, drawn, blind, [each for each in own if each.aside and settled])


def accepted_sentence(session: Session, row: SentenceRow) -> Sentence:
    revision = session.get_one(RevisionRow, (row.corpus, row.number, row.accepted))
    return Sentence.from_conllu(revision.conllu)


def add_revision(
    session: Session,
    row: SentenceRow,
    sentence: Sentence,
    kind: str,
    annotator: str,
    based_on: RevisionRow | None,
    **details: Any,
) -> RevisionRow:
    """Append a revision. One that is done, and not aside, becomes the accepted one."""
    key = {"corpus": row.corpus, "sentence": row.number}
    last = session.scalar(select(func.max(RevisionRow.number)).filter_by(**key))
    revision = RevisionRow(
        **key,
        number=(last or 0) + 1,
        kind=kind,
        conllu=sentence.to_conllu(),
        annotator=annotator,
        based_on=based_on and based_on.number,
        **details,
    )
    session.add(revision)
    if kind == DONE and not revision.aside:
        accept(row, revision, sentence)
        row.status = _ONCE_DONE.get(row.status, row.status)
    return revision


def accept(row: SentenceRow, revision: RevisionRow, sentence: Sentence) -> None:
    row.accepted, row.fingerprint = revision.number, digest(sentence.characters)
    row.words, row.length = sizes(sentence)


def reopened(status: str) -> str:
    """The status of a sentence whose words have changed since it was done."""
    return {CORRECTED: REVIEW, GOLD: RESERVED}.get(status, status)


def view(row: SentenceRow, revision: RevisionRow) -> pb.Revision:
    return pb.Revision(
        number=revision.number,
        kind=revision.kind,
        accepted=revision.number == row.accepted,
        annotator=revision.annotator,
        created_at=to_timestamp(revision.created_at),
        based_on=revision.based_on,
        conllu=revision.conllu,
        seconds=revision.seconds,
        aside=revision.aside,
        pinned=revision.pinned,
    )
