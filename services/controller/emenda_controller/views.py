"""The controller's rows as the contracts give them."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy.orm import Session

from emenda_common.blobs import digest_of
from emenda_common.messages import enum_number, to_struct, to_timestamp
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs.corpus_pb2 import Size
from emenda_common.stubs.evaluation_pb2 import Figures
from emenda_controller.evaluations import latest_evaluation
from emenda_controller.rounds import count_batch
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import (
    CORRECTING,
    DONE,
    EVALUATING,
    PRE_ANNOTATING,
    RUNNING,
    SAMPLING,
    TRAINING,
    WAITING,
    AnnotationRow,
    EvaluationRow,
    ModelRow,
    PublicationRow,
    RoundRow,
    RunRow,
    ShardRow,
    ValidationRow,
    model_name,
)
from emenda_controller.validations import folds_of
from emenda_treebank.changes import HEAD_OR_RELATION


def round_view(around: Surroundings, row: RoundRow) -> pb.Round:
    step = row.failed_in or row.state
    view = pb.Round(
        corpus=row.corpus,
        number=row.number,
        state=enum_number(pb.RoundState.DESCRIPTOR, row.state),
        cause=row.cause,
        drawn=Size(sentences=row.drawn_sentences, words=row.drawn_words),
        corrected=Size(sentences=row.corrected_sentences, words=row.corrected_words),
        words=row.words,
        preannotated_by=model_name(row.corpus, row.preannotated_by),
        model=model_name(
            row.corpus, row.number if row.run and step in (EVALUATING, DONE) else None
        ),
        correction_rate=row.rates.get(HEAD_OR_RELATION),
        correction_rates=row.rates,
        scores=_scores(row.scores),
        seconds=row.seconds,
        batch_ready=step not in (SAMPLING, PRE_ANNOTATING),
    )
    if step in (CORRECTING, TRAINING) and row.words is None:
        batch = count_batch(around, row)  # splits, merges and exclusions change what was drawn
        view.drawn.CopyFrom(batch.drawn)
        view.corrected.CopyFrom(batch.corrected)
    if step == TRAINING and row.run:
        with around.read() as session:
            view.training.CopyFrom(run_view(session.get_one(RunRow, (row.corpus, row.run))))
        view.cause = view.cause or view.training.cause
    return view


def run_view(run: RunRow) -> pb.Run:
    held_up = run.state == RUNNING and bool(run.cause)
    return pb.Run(
        key=run.key,
        state=enum_number(pb.RunState.DESCRIPTOR, WAITING if held_up else run.state),
        cause="Waiting for its turn to train." if run.state == WAITING else run.cause,
        attempt=run.attempt,
        step=run.member * run.steps + run.step,
        steps=run.settings.get("members", 1) * run.steps,
        log=run.log,
        model=model_name(run.corpus, run.label),
    )


def annotation_view(row: AnnotationRow, shards: Sequence[ShardRow]) -> pb.Annotation:
    return pb.Annotation(
        model=model_name(row.corpus, row.label),
        state=enum_number(pb.RunState.DESCRIPTOR, row.state),
        cause=row.cause,
        step=sum(shard.predictions is not None for shard in shards),
        steps=len(shards),
    )


def validation_view(session: Session, row: ValidationRow) -> pb.Validation:
    run = session.get(RunRow, (row.corpus, row.run or ""))
    training = run_view(run) if run else pb.Run()
    return pb.Validation(
        state=enum_number(pb.RunState.DESCRIPTOR, row.state),
        cause=row.cause or training.cause,
        step=100 * len(folds_of(session, row)) + 100 * training.step // (training.steps or 1),
        steps=100 * row.folds,
        folds=row.folds,
        queued_at=to_timestamp(row.queued_at),
    )


def model_view(session: Session, model: ModelRow) -> pb.Model:
    return pb.Model(
        name=model.name,
        corpus=model.corpus,
        kind=model.kind,
        base=model.base,
        published=session.get(PublicationRow, ("", model.name)) is not None,
        created_at=to_timestamp(model.created_at),
        description=to_struct(model.description),
        evaluation=evaluation_view(latest_evaluation(session, model.corpus, model.label)),
    )


def evaluation_view(row: EvaluationRow | None) -> pb.Evaluation | None:
    if row is None:
        return None
    return pb.Evaluation(
        created_at=to_timestamp(row.created_at),
        scores=_scores(row.scores),
        gold_version=digest_of(row.gold),
        lexicon_version=digest_of(row.lexicon or ""),
        software_version=row.software,
        change=row.change,
        regression=row.regression,
    )


def _scores(scores: Mapping[str, Any]) -> dict[str, Figures]:
    return {metric: Figures(**figures) for metric, figures in scores.items()}
