"""Takes a save or a mark from the editor. Each may come twice, or late."""

import math
import re

from sqlalchemy import delete
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict
from emenda_common.stubs import workbench_pb2 as pb
from emenda_corpus import claims, readings, rechecks
from emenda_corpus.mending import with_deps_following
from emenda_corpus.opening import without_plain_deps
from emenda_corpus.revisions import add_revision, handed_out
from emenda_corpus.tables import (
    CONFLICT,
    CORRECTED,
    DONE,
    DRAFT,
    EXCLUDED,
    GONE,
    MORPHOLOGY,
    NEEDING_WORK,
    RETIRED,
    DrawnRow,
    FlagRow,
    NoteRow,
    SentenceRow,
    StintRow,
)
from emenda_treebank.errors import InputError
from emenda_treebank.findings import blockers
from emenda_treebank.reader import read_one_sentence
from emenda_treebank.sentence import COLUMNS

MAX_NOTE_LENGTH = 10_000
_DAY = 24 * 3600
_KEY = re.compile(r"[\w-]{8,64}", re.ASCII)
_CELL = re.compile(rf"[0-9]{{1,4}}:({'|'.join(COLUMNS)})")


def save(session: Session, row: SentenceRow, request: pb.SaveSentenceRequest) -> None:
    annotator = request.annotator
    if request.kind not in (DRAFT, MORPHOLOGY, DONE) or not _KEY.fullmatch(request.stint):
        raise InputError("A save needs a kind (draft, morphology or done) and its stint's name.")
    stint = session.get(StintRow, (row.corpus, row.number, request.stint))
    if stint and stint.annotator != annotator:
        raise InputError("The stint is someone else's.")
    if stint and request.sequence <= stint.sequence:
        return
    before = stint.seconds if stint else 0
    total = max(before, min(request.seconds, _DAY)) if math.isfinite(request.seconds) else before
    key = {"corpus": row.corpus, "sentence": row.number, "key": request.stint}
    session.merge(StintRow(**key, annotator=annotator, sequence=request.sequence, seconds=total))
    if request.conllu:
        _save_version(session, row, request, total - before)


def _save_version(
    session: Session, row: SentenceRow, request: pb.SaveSentenceRequest, seconds: float
) -> None:
    annotator, kind = request.annotator, request.kind
    sentence = read_one_sentence(request.conllu)
    if sentence.sent_id != row.sent_id or sentence.text is None:
        raise InputError(f"The sentence must keep its # text and its sent_id, {row.sent_id}.")
    if kind == DONE and (faults := blockers(sentence)):
        raise InputError(faults[0].message)
    if request.adjudicating:
        readings.require_disputed(session, row)
    history = handed_out(session, row, None if request.adjudicating else annotator)
    last = history.last_revision
    same = sentence == without_plain_deps(history.latest)
    sentence = history.latest if same else with_deps_following(sentence, history, lambda _: None)
    details = {
        "pinned": " ".join(filter(_CELL.fullmatch, request.pinned)),
        "stint": request.stint,
        "seconds": seconds,
    }
    claim = claims.hold(session, row, annotator)
    stale = request.based_on != last.number and last.stint != request.stint
    if not same and (stale or readings.why_closed(row, history)):
        add_revision(session, row, sentence, CONFLICT, annotator, None, aside=True, **details)
        claim.pending = CONFLICT
        return
    claim.skipped, again = False, kind == DONE and row.status == CORRECTED
    if (same and last.kind == DONE) or readings.why_closed(row, history):
        claim.pending = None
    else:
        claim.pending = DRAFT if kind == DRAFT or row.status not in NEEDING_WORK else None
        readings.save(session, row, history, sentence, kind, annotator, **details)
    if again:
        rechecks.record(session, row)
    if kind != DRAFT:
        claim.held_until = None


def mark(session: Session, row: SentenceRow, request: pb.MarkSentenceRequest) -> None:
    claim, key = (
        claims.claim_of(session, row, request.annotator),
        {"corpus": row.corpus, "sentence": row.number},
    )
    match request.mark:
        case pb.MARK_HOLD:
            claims.hold(session, row, request.annotator)
        case pb.MARK_SKIP:
            claim.skipped, claim.held_until = True, None
        case pb.MARK_YIELD:
            claim.pending = None
        case pb.MARK_FLAG:
            session.merge(FlagRow(**key))
        case pb.MARK_UNFLAG:
            session.execute(delete(FlagRow).filter_by(**key))
        case pb.MARK_NOTE:
            text = request.text.replace("\0", "").strip()
            if not 0 < len(text) <= MAX_NOTE_LENGTH or not _KEY.fullmatch(request.key):
                raise InputError(f"A note needs a key, and 1 to {MAX_NOTE_LENGTH:,} characters.")
            if not session.get(NoteRow, key | {"key": request.key}):
                session.add(NoteRow(**key, key=request.key, author=request.annotator, text=text))
        case pb.MARK_EXCLUDE if row.status != EXCLUDED:
            require_changeable(session, row)
            row.former_status, row.status, claim.pending = row.status, EXCLUDED, None
        case pb.MARK_INCLUDE if row.status == EXCLUDED and row.former_status:
            row.status = row.former_status
            row.former_status = None


def require_changeable(session: Session, row: SentenceRow) -> None:
    """Refuse to take a sentence away that is gone, or that a pre-annotation is being made for."""
    if row.status in GONE:
        gone = "was split or merged" if row.status == RETIRED else "is excluded"
        raise Conflict(f"The sentence {row.sent_id} {gone}.")
    if (drawn := session.get(DrawnRow, (row.corpus, row.number))) and drawn.shown is None:
        raise Conflict(f"The sentence {row.sent_id} is being pre-annotated. Try again shortly.")
