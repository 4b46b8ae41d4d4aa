"""Cross-validates a corpus's corrections.

The folds are queued one at a time, so that a round's training waits for one of them at most.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2
from emenda_common.stubs.inference_pb2 import GIVEN_HIDDEN, AnnotateRequest
from emenda_controller import models, run_inputs, runs
from emenda_controller.rounds import Overtaken
from emenda_controller.surroundings import Setup, Surroundings
from emenda_controller.tables import BASELINE, DONE, FAILED, RUNNING, FoldRow, RunRow, ValidationRow
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import blocks_of, forms_in

MAX_FOLDS = 10


def unfinished(session: Session) -> Sequence[ValidationRow]:
    return session.scalars(select(ValidationRow).filter_by(state=RUNNING)).all()


def of_corpus(session: Session, corpus: str) -> Sequence[ValidationRow]:
    """Oldest first."""
    query = select(ValidationRow).filter_by(corpus=corpus)
    return session.scalars(query.order_by(ValidationRow.number)).all()


def folds_of(session: Session, row: ValidationRow) -> Sequence[FoldRow]:
    query = select(FoldRow).filter_by(corpus=row.corpus, validation=row.number)
    return session.scalars(query.order_by(FoldRow.number)).all()


def begin(around: Surroundings, corpus: str, folds: int) -> ValidationRow:
    if not 2 <= folds <= MAX_FOLDS:
        raise InputError(f"A cross-validation has from 2 to {MAX_FOLDS} folds.")
    exporting = corpus_pb2.ExportSentencesRequest(
        corpus=corpus, status=corpus_pb2.STATUS_CORRECTED, lasting=True
    )
    snapshot = around.services.corpus.ExportSentences(exporting, timeout=LONG_DEADLINE)
    if snapshot.sentences < folds:
        raise Conflict(f"{folds} folds need as many corrected sentences, and {corpus} has fewer.")
    with around.write() as session:
        if (base := models.base_model(session, corpus)) and base.kind != BASELINE:
            raise Conflict(
                f"The base model {base.name} has learned these corrections, so it would give the "
                "answers away. Do without it, or choose another."
            )
        earlier = of_corpus(session, corpus)
        if earlier and earlier[-1].state == RUNNING:
            return earlier[-1]
        row = ValidationRow(
            corpus=corpus,
            number=len(earlier) + 1,
            state=RUNNING,
            snapshot=snapshot.conllu_blob,
            folds=folds,
        )
        session.add(row)
    return row


def cancel(around: Surroundings, corpus: str) -> None:
    with around.write() as session:
        for row in unfinished(session):
            if row.corpus == corpus:
                row.state, row.cause = FAILED, "The cross-validation was cancelled."


@contextmanager
def changing(around: Surroundings, seen: ValidationRow) -> Iterator[tuple[Session, ValidationRow]]:
    """A transaction on the cross-validation, provided that it is still where it was seen."""
    with around.write() as session:
        row = session.get_one(ValidationRow, (seen.corpus, seen.number))
        if (row.state, row.run) != (RUNNING, seen.run):
            raise Overtaken
        yield session, row


def advance(around: Surroundings, seen: ValidationRow) -> bool:
    """Queue the next fold's training or, once that has ended, parse the fold."""
    with around.read() as session:
        run = session.get(RunRow, (seen.corpus, seen.run or ""))
        number = len(folds_of(session, seen))
    if run and run.state not in (DONE, FAILED):
        return False
    if run and run.state == FAILED:
        raise Conflict(run.cause)
    blocks, setup = blocks_of(around.blobs.read(seen.snapshot).decode()), around.setup(seen.corpus)
    held_out = "".join(blocks[number :: seen.folds])
    rest = "".join(each for at, each in enumerate(blocks) if at % seen.folds != number)
    if run is None:
        parts = run_inputs.gather(around, seen.corpus, setup)
        training = runs.store_passing(
            around, f"cross-validation {seen.number}, fold {number}", rest
        )
        with changing(around, seen) as (session, row):
            if len(folds_of(session, row)) == number:
                run = runs.queue(session, row.corpus, training, setup, parts)
                run.passing, row.run = True, run.key
        return True
    fold = _parse(around, run, held_out, rest, setup)
    with changing(around, seen) as (session, row):
        fold.validation, fold.number = row.number, number
        session.merge(fold)
        runs.let_go(session, session.get_one(RunRow, (run.corpus, run.key)))
        row.run, row.cause, row.state = None, "", DONE if number + 1 == row.folds else RUNNING
    return True


def _parse(around: Surroundings, run: RunRow, held_out: str, rest: str, setup: Setup) -> FoldRow:
    """The lexicon may have been built from the held-out words, so it speaks only of the rest."""
    with around.blobs.using(around.blobs.put_text([held_out], transfer=True)) as blob:
        request = AnnotateRequest(
            conllu_blob=blob,
            model_blob=run.result or "",
            lexicon_blob=setup.lexicon_blob,
            given=GIVEN_HIDDEN,
            with_confidence=True,
            withheld=forms_in(held_out) - forms_in(rest),
        )
        parsed = around.services.inference.Annotate(request, timeout=LONG_DEADLINE)
    return FoldRow(
        corpus=run.corpus, predictions=parsed.conllu_blob, confidence=parsed.confidence_blob
    )
