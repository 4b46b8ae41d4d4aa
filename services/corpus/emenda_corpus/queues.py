"""The lists of sentences that people work through, and sharing one out."""

import re
from collections.abc import Iterator

from sqlalchemy import Select, func, select, tuple_, update
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict, NotFound
from emenda_common.stubs import workbench_pb2 as pb
from emenda_corpus import batches, claims, exports
from emenda_corpus.chunking import chunks
from emenda_corpus.readings import READERS
from emenda_corpus.revisions import find_sentence
from emenda_corpus.standings import CHANGED, DISPUTED, WAITING, Standing, standings
from emenda_corpus.tables import (
    CONFLICT,
    CORRECTED,
    DRAFT,
    EXCLUDED,
    FEW_IN_ORDER,
    GONE,
    IN_GOLD,
    MORPHOLOGY,
    NEEDING_WORK,
    RETIRED,
    REVIEW,
    UNANNOTATED,
    BatchRow,
    ClaimRow,
    DrawnRow,
    FlagRow,
    RevisionRow,
    SentenceRow,
)
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import Sentence

PAGE = 500
MAX_IN_HAND = 20
GOLD_QUEUE, FLAGGED, UNFINISHED = "gold", "flagged", "unfinished"
LISTED = "listed"
"""A queue that an analysis makes, and whose sentences the editor names."""
NAMES = (GOLD_QUEUE, REVIEW, FLAGGED, DISPUTED, UNFINISHED, CORRECTED, EXCLUDED)
# As an expression, so that SQLite looks a queue's few sentences up, not all with the status.
_STATUS = SentenceRow.status.concat("")


def members(session: Session, corpus: str, queue: str, annotator: str) -> Select[SentenceRow]:
    query = select(SentenceRow).where(SentenceRow.corpus == corpus)
    status, drawn = _STATUS, select(DrawnRow.sentence).filter_by(corpus=corpus)
    if queue in (REVIEW, CORRECTED, EXCLUDED, GOLD_QUEUE):
        return query.where(SentenceRow.status.in_(IN_GOLD if queue == GOLD_QUEUE else [queue]))
    if queue == FLAGGED:
        numbers = select(FlagRow.sentence).filter_by(corpus=corpus)
        query = query.where(status != RETIRED)
    elif queue == UNFINISHED:
        own = select(ClaimRow.sentence).filter_by(corpus=corpus, annotator=annotator)
        numbers = own.where(ClaimRow.pending.is_not(None))
    elif queue == DISPUTED:  # once its round is finished, one reading may be all that it gets
        closed = (
            select(BatchRow.number).filter_by(corpus=corpus).where(BatchRow.closed_at.is_not(None))
        )
        late = (DrawnRow.readings > 0) & DrawnRow.batch.in_(closed)
        numbers = drawn.where((DrawnRow.readings >= READERS) | late)
        query = query.where(status == UNANNOTATED)
    elif match := re.fullmatch(r"round-([1-9][0-9]{0,8})", queue):
        if batches.find_batch(session, corpus, int(match[1])).preannotation is None:
            raise Conflict(f"The batch of round {match[1]} is still being pre-annotated.")
        numbers, query = drawn.filter_by(batch=int(match[1])), query.where(status.not_in(GONE))
    else:
        raise NotFound(f"There is no queue {queue!r}. There are: round-N, {', '.join(NAMES)}.")
    return query.where(SentenceRow.number.in_(numbers))


def size_of(session: Session, query: Select[SentenceRow]) -> int:
    return session.scalar(query.with_only_columns(func.count(SentenceRow.number))) or 0


def list_queue(session: Session, request: pb.ListQueueRequest) -> pb.ListQueueResponse:
    if request.queue == LISTED:
        query = select(SentenceRow).filter_by(corpus=request.corpus)
        query = query.where(SentenceRow.sent_id.in_(request.sent_ids[:PAGE]))
    else:
        query = members(session, request.corpus, request.queue, request.annotator)
    page = query.add_columns(RevisionRow.conllu).join(RevisionRow, exports.IS_ACCEPTED)
    rows = session.execute(
        page.order_by(*FEW_IN_ORDER).offset(max(request.offset, 0)).limit(PAGE)
    ).all()
    found = standings(
        session, [row for row, _ in rows], request.annotator, adjudicating=request.queue == DISPUTED
    )
    for each, (_, conllu) in zip(found, rows, strict=True):
        each.view.text = (Sentence.from_conllu(conllu).text or "")[:120]
    return pb.ListQueueResponse(sentences=[e.view for e in found], total=size_of(session, query))


def take(session: Session, request: pb.TakeSentencesRequest) -> list[str]:
    """What the annotator skipped, or another has begun, is given only when nothing else is left."""
    if not 0 <= request.count <= MAX_IN_HAND or len(request.in_hand) > MAX_IN_HAND:
        raise InputError(f"At most {MAX_IN_HAND} sentences can be taken or in hand at once.")
    corpus, annotator = request.corpus, request.annotator
    in_hand = [row for each in request.in_hand if (row := find_sentence(session, corpus, each))]
    held = update(ClaimRow).filter_by(corpus=corpus, annotator=annotator)
    held = held.where(ClaimRow.held_until.is_not(None))
    session.execute(held.values(held_until=None))
    taken: list[SentenceRow] = []
    last_resort: list[SentenceRow] = []
    for each in _wanted(session, request, in_hand[-1] if in_hand else None):
        if len(taken) == request.count:
            break
        (last_resort if each.view.skipped or each.begun_by_another else taken).append(each.row)
    taken += last_resort[: request.count - len(taken)]
    for row in (*in_hand, *taken):
        claims.hold(session, row, annotator)
    return [row.sent_id for row in taken]


def _wanted(
    session: Session, request: pb.TakeSentencesRequest, after: SentenceRow | None
) -> Iterator[Standing]:
    """The sentences that need the annotator's work, from `after` round to the start again."""
    queue, adjudicating = request.queue, request.queue == DISPUTED
    query = members(session, request.corpus, queue, request.annotator).order_by(*FEW_IN_ORDER)
    states = {WAITING, DRAFT, CHANGED, CONFLICT, *[MORPHOLOGY] * (not request.morphology)}
    browsing = queue in (FLAGGED, CORRECTED, EXCLUDED, UNFINISHED, DISPUTED)
    if not browsing:
        query = query.where(_STATUS.in_(NEEDING_WORK))
    position = tuple_(*FEW_IN_ORDER)
    own = tuple_(after.place, after.part) if after else tuple_(0, 0)
    left_out = {*request.in_hand, *request.passed}
    # Those that stay in their queue when they are done are gone through only once.
    for side in (position > own, position <= own)[
        : 1 if queue in (FLAGGED, CORRECTED, EXCLUDED) else 2
    ]:
        numbers = session.scalars(query.where(side).with_only_columns(SentenceRow.number)).all()
        for chunk in chunks(numbers, 25):
            rows = session.scalars(query.where(SentenceRow.number.in_(chunk))).all()
            for each in standings(session, rows, request.annotator, adjudicating=adjudicating):
                fits = each.room and (browsing or each.view.state in states)
                if fits and each.row.sent_id not in left_out:
                    yield each
