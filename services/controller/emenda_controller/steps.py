"""The steps that a round takes by itself.

Each may be run again, or by two controllers at once: its calls are safe to repeat, and it records
its result only if the round is still where it was. Each returns whether the round has moved on.
"""

from collections.abc import Callable

from emenda_common.errors import Conflict
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2, evaluation_pb2
from emenda_controller import evaluations, models, run_inputs, runs
from emenda_controller.drawing import draw_batch
from emenda_controller.rounds import changing, close_batch, count_batch, move
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import (
    CORRECTING,
    DONE,
    EVALUATING,
    FAILED,
    PRE_ANNOTATING,
    SAMPLING,
    TRAINING,
    ModelRow,
    RoundRow,
    RunRow,
)


def sample(around: Surroundings, seen: RoundRow) -> bool:
    batch = count_batch(around, seen)
    if not batch.drawn.sentences:
        try:
            batch = around.services.corpus.CreateBatch(draw_batch(around, seen)).batch
        except Conflict:  # an import took some of the sentences: draw again
            return False
    with changing(around, seen) as (_, row):
        row.drawn_sentences, row.drawn_words = batch.drawn.sentences, batch.drawn.words
        move(row, PRE_ANNOTATING)
    return True


def preannotate(around: Surroundings, seen: RoundRow) -> bool:
    services, setup = around.services, around.setup(seen.corpus)
    with around.read() as session:
        model = models.current_model(session, seen.corpus)
    batch = services.corpus.ExportBatch(
        corpus_pb2.ExportBatchRequest(corpus=seen.corpus, round=seen.number)
    )
    annotated = around.preannotate(batch.batch_blob, model.content if model else "", setup)
    services.corpus.SetPreannotation(
        corpus_pb2.SetPreannotationRequest(
            corpus=seen.corpus,
            round=seen.number,
            conllu_blob=annotated.conllu_blob,
            confidence_blob=annotated.confidence_blob,
        ),
        timeout=LONG_DEADLINE,
    )
    with changing(around, seen) as (_, row):
        row.preannotated_by = model.label if model else None
        move(row, CORRECTING)
    return True


def train(around: Surroundings, seen: RoundRow) -> bool:
    if seen.run is None:
        closed, setup = close_batch(around, seen), around.setup(seen.corpus)
        if not closed.snapshot_words:  # the batch was all excluded, or awaits adjudication
            with changing(around, seen) as (_, row):
                row.words = 0
                move(row, DONE)
            return True
        parts = run_inputs.gather(around, seen.corpus, setup)
        with changing(around, seen) as (session, row):
            row.run = (
                row.run or runs.queue(session, row.corpus, closed.snapshot_blob, setup, parts).key
            )
            row.corrected_sentences = closed.corrected.sentences
            row.corrected_words = closed.corrected.words
            row.words, row.cause = closed.snapshot_words, ""
        return True
    with around.read() as session:
        run = session.get_one(RunRow, (seen.corpus, seen.run))
    if run.state not in (DONE, FAILED):
        return False
    with changing(around, seen) as (session, row):
        if run.state == FAILED:
            move(row, FAILED, run.cause)
        else:
            models.register(session, run, str(row.number), "round")
            move(row, EVALUATING)
    return True


def evaluate(around: Surroundings, seen: RoundRow) -> bool:
    closed = close_batch(around, seen)
    rates = around.services.evaluation.RateCorrections(
        evaluation_pb2.RateCorrectionsRequest(
            shown_blob=closed.shown_blob, corrections_blob=closed.corrections_blob
        ),
        timeout=LONG_DEADLINE,
    ).rates
    with around.read() as session:
        model = session.get_one(ModelRow, (seen.corpus, str(seen.number)))
    evaluation = evaluations.evaluate(around, model)
    with changing(around, seen) as (session, row):
        row.rates = dict(rates) if closed.corrected.sentences else {}
        if evaluation:
            evaluations.store(session, evaluation)
            row.scores = evaluation.scores
        move(row, DONE)
    return True


STEPS: dict[str, Callable[[Surroundings, RoundRow], bool]] = {
    SAMPLING: sample,
    PRE_ANNOTATING: preannotate,
    TRAINING: train,
    EVALUATING: evaluate,
}
