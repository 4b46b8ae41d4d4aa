"""Cross-validates a corpus's corrections.

The folds are queued one at a time, so that a round's training waits for one of them at most. They
start from no base model, because nothing shows that a base has not learned these very sentences.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2
from emenda_common.stubs.inference_pb2 import GIVEN_HIDDEN, AnnotateRequest
from emenda_controller import run_inputs, runs
from emenda_controller.rounds import Overtaken
from emenda_controller.run_inputs import Part
from emenda_controller.surroundings import Setup, Surroundings
from emenda_controller.tables import (
    AUXILIARY,
    DONE,
    FAILED,
    RUNNING,
    FoldRow,
    RunRow,
    ValidationRow,
)
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.sentence import MISSING, Sentence, blocks_of, compose, fold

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
        earlier = of_corpus(session, corpus)
        if earlier and earlier[-1].state == RUNNING:
            return earlier[-1]
        if earlier and (failed := session.get(RunRow, (corpus, earlier[-1].run or ""))):
            runs.let_go(session, failed)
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
    blocks = blocks_of(around.blobs.read(seen.snapshot).decode())
    held_out = blocks[number :: seen.folds]
    if run is None:
        rest = [each for at, each in enumerate(blocks) if at % seen.folds != number]
        setup, parts = _blind_inputs(around, seen.corpus, held_out, rest)
        purpose = f"cross-validation {seen.number}, fold {number}"
        training = runs.store_passing(around, purpose, "".join(rest))
        with changing(around, seen) as (session, row):
            if len(folds_of(session, row)) == number:
                run = runs.queue(session, row.corpus, training, setup, parts, afresh=True)
                run.passing, row.run = True, run.key
        return True
    with around.blobs.using(around.blobs.put_text(held_out, transfer=True)) as blob:
        request = AnnotateRequest(
            conllu_blob=blob, model_blob=run.result or "", given=GIVEN_HIDDEN, with_confidence=True
        )
        parsed = around.services.inference.Annotate(request, timeout=LONG_DEADLINE)
    with changing(around, seen) as (session, row):
        key = {"corpus": row.corpus, "validation": row.number, "number": number}
        session.add(
            FoldRow(**key, predictions=parsed.conllu_blob, confidence=parsed.confidence_blob)
        )
        runs.let_go(session, session.get_one(RunRow, (run.corpus, run.key)))
        row.run, row.cause, row.state = None, "", DONE if number + 1 == row.folds else RUNNING
    return True


def _blind_inputs(
    around: Surroundings, corpus: str, held_out: Sequence[str], rest: Sequence[str]
) -> tuple[Setup, list[Part]]:
    """The lexicon and the auxiliary treebanks, without what they share with the held-out fold."""
    setup, blobs = around.setup(corpus), around.blobs
    hidden = [Sentence.from_conllu(each) for each in held_out]
    if setup.lexicon_blob:
        only_there = _attested(hidden) - _attested(map(Sentence.from_conllu, rest))
        entries = Lexicon.from_bytes(blobs.read(setup.lexicon_blob))
        kept = (e for e in entries if (fold(e.form), compose(e.lemma), e.upos) not in only_there)
        setup = replace(setup, lexicon_blob=blobs.put_bytes(Lexicon(kept).to_bytes()))
    texts, parts = {each.characters for each in hidden}, run_inputs.gather(around, corpus, setup)
    for at, part in enumerate(parts):
        if part.kind == AUXILIARY:
            blocks = blocks_of(blobs.read(part.content).decode())
            others = (each for each in blocks if Sentence.from_conllu(each).characters not in texts)
            parts[at] = part._replace(content=blobs.put_text(others))
    return setup, parts


def _attested(sentences: Iterable[Sentence]) -> set[tuple[str, str, str]]:
    words = (word for each in sentences for word in each.words)
    return {(fold(w.form), compose(w.lemma), tag) for w in words for tag in (w.upos, MISSING)}
