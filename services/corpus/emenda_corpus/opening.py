"""Gathers what the editor needs for one sentence."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from emenda_common.messages import enum_number, to_timestamp
from emenda_common.stubs import workbench_pb2 as pb
from emenda_common.stubs.corpus_pb2 import Status
from emenda_corpus import readings, revisions
from emenda_corpus.placing import neighbours
from emenda_corpus.revisions import HandedOut, accepted_sentence, handed_out
from emenda_corpus.standings import standing
from emenda_corpus.tables import (
    CONFLICT,
    DONE,
    IMPORTED,
    IN_GOLD,
    PREDICTED,
    NoteRow,
    SentenceRow,
    StintRow,
)
from emenda_treebank.provenance import begins_document
from emenda_treebank.sentence import COLUMNS, MISSING, Sentence

_CONTEXT = 2


def open_sentence(
    session: Session, row: SentenceRow, request: pb.OpenSentenceRequest
) -> pb.OpenSentenceResponse:
    if request.adjudicating:
        readings.require_disputed(session, row)
    history = handed_out(session, row, None if request.adjudicating else request.annotator)
    key = {"corpus": row.corpus, "sentence": row.number}
    is_gold = (row.former_status or row.status) in IN_GOLD
    reply = pb.OpenSentenceResponse(
        standing=standing(session, row, request),
        conllu=without_plain_deps(history.latest).to_conllu(),
        shown=history.drawn.shown or "" if history.drawn else "",
        pinned=pinned_cells(history),
        status=enum_number(Status.DESCRIPTOR, row.status),
        round=history.drawn.batch if history.drawn else 0,
        model_may_help=not is_gold or any(each.kind == PREDICTED for each in history.line),
        before=reversed(_context(session, row, -_CONTEXT)),
        after=_context(session, row, _CONTEXT),
        saved_by=history.last_revision.annotator if history.last_revision.kind != IMPORTED else "",
        successors=(row.successors or "").splitlines(),
        seconds=session.scalar(select(func.sum(StintRow.seconds)).filter_by(**key)) or 0,
    )
    sealed = readings.is_sealed(session, row) and not request.adjudicating
    for note in session.scalars(select(NoteRow).filter_by(**key).order_by(NoteRow.created_at)):
        if not sealed or note.author == request.annotator:
            reply.notes.add(
                author=note.author, text=note.text, created_at=to_timestamp(note.created_at)
            )
    if reply.standing.state == CONFLICT:
        everything = revisions.revisions_of(session, row)
        own = [e for e in everything if (e.kind, e.annotator) == (CONFLICT, request.annotator)]
        reply.conflict.CopyFrom(revisions.view(row, own[-1]))
    if request.adjudicating:
        finished = readings.finished(revisions.revisions_of(session, row))
        reply.readings.extend(revisions.view(row, each) for each in finished)
    return reply


def without_plain_deps(sentence: Sentence) -> Sentence:
    if sentence.has_enhanced_graph:
        return sentence
    return sentence.with_words(word._replace(deps=MISSING) for word in sentence.words)


def pinned_cells(history: HandedOut) -> list[str]:
    """Where a save did not record them, every cell that a model did not fill in."""
    last, words = history.last_revision, history.latest.words
    if last.kind != DONE and last.pinned is not None:
        return last.pinned.split()
    sources = words
    if last.kind in (IMPORTED, PREDICTED):
        sources = history.imported.words
    guessed = len(sources) != len(words) or (last.kind == IMPORTED and history.shown)
    return [
        f"{word.id}:{column}"
        for word, source in zip(words, sources, strict=False)
        for column in COLUMNS
        if last.kind == DONE or getattr(word, column) == getattr(source, column) != MISSING
        if not (guessed and column in ("head", "deprel"))
    ]


def _context(session: Session, row: SentenceRow, step: int) -> list[pb.Neighbour]:
    """The nearest first, as far as the document's end."""
    found: list[pb.Neighbour] = []
    at_start = step < 0 and begins_document(accepted_sentence(session, row).comments)
    for each in neighbours(session, row, step):
        sentence = accepted_sentence(session, each)
        if at_start or (step > 0 and begins_document(sentence.comments)):
            break
        found.append(pb.Neighbour(sent_id=each.sent_id, text=sentence.text or ""))
        at_start = step < 0 and begins_document(sentence.comments)
    return found
