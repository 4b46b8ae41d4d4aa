"""Training runs: queued by their inputs, started under a cap, and followed to their end."""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import training_pb2 as pb
from emenda_common.stubs.inference_pb2 import JoinMembersRequest
from emenda_common.tables import BlobReference, now
from emenda_controller import models, run_inputs
from emenda_controller.run_inputs import Part
from emenda_controller.surroundings import Setup, Surroundings
from emenda_controller.tables import (
    BASELINE,
    DONE,
    FAILED,
    MEMBER,
    RUNNING,
    WAITING,
    RunPartRow,
    RunRow,
)

_MAX_INTERRUPTIONS = 10
# Progress is recorded every second or so. A longer silence means that nothing was running.
_LONGEST_STEP_SECONDS = 300


class Treebank(NamedTuple):
    name: str
    licence: str


def queue(
    session: Session,
    corpus: str,
    snapshot: str,
    setup: Setup,
    parts: Sequence[Part],
    treebank: Treebank | None = None,
    *,
    afresh: bool = False,
) -> RunRow:
    """The run for these inputs: the one there is, unless it failed, and otherwise a new attempt."""
    base = None if treebank or afresh else models.base_model(session, corpus)
    inputs = {
        "corpus": corpus,
        "snapshot": snapshot,
        "lexicon": setup.lexicon_blob or None,
        "base": base.content if base else None,
        "licence": setup.settings.licence,
        "settings": setup.settings.training.model_dump(mode="json"),
    }
    if treebank:
        inputs |= {"treebank": treebank.name, "licence": treebank.licence}
    key = hashlib.sha256(json.dumps([inputs, parts], sort_keys=True).encode()).hexdigest()
    if (run := session.get(RunRow, (corpus, key))) is None:
        session.add(run := RunRow(key=key, state=WAITING, **inputs))
        session.add_all(RunPartRow(corpus=corpus, key=key, **part._asdict()) for part in parts)
        session.flush()
    elif run.state == FAILED:
        run.state, run.cause, run.queued_at = WAITING, "", now()
        run.attempt, run.interruptions = run.attempt + 1, 0
    return run


def store_passing(around: Surroundings, purpose: str, conllu: str) -> str:
    """Training data that names its purpose, so that no other run shares its blob, key or model."""
    return around.blobs.put_text([f"# training_for = {purpose}\n", conllu])


def let_go(session: Session, run: RunRow) -> None:
    """Leave a passing run's data and models to be collected. Its row stays, for the time spent."""
    members = run_inputs.parts_of(session, run, MEMBER)
    blobs = [run.snapshot, run.result, *(each.content for each in members)]
    references = delete(BlobReference).filter_by(corpus=run.corpus)
    session.execute(references.where(BlobReference.blob.in_([each or "" for each in blobs])))
    run.snapshot, run.result = "", None
    for each in members:
        session.delete(each)


def unfinished(session: Session) -> Sequence[RunRow]:
    query = select(RunRow).where(RunRow.state.in_((WAITING, RUNNING)))
    return session.scalars(query.order_by(RunRow.passing, RunRow.queued_at)).all()


def admissible(runs: Sequence[RunRow], cap: int) -> list[RunRow]:
    """The oldest waiting runs that fit under the cap, one to a corpus."""
    busy = {run.corpus for run in runs if run.state == RUNNING}
    admitted = []
    for run in runs:
        if run.state == WAITING and run.corpus not in busy and len(busy) < cap:
            busy.add(run.corpus)
            admitted.append(run)
    return admitted


def follow(around: Surroundings, run: RunRow) -> bool:
    """Have a running run's attempt going, and record how it stands. True if it has ended."""
    with around.read() as session:
        inputs = run_inputs.for_worker(session, run)
        members = [each.content for each in run_inputs.parts_of(session, run, MEMBER)]
    status = around.services.training.RunTraining(
        pb.RunTrainingRequest(key=run.worker_key, attempt=run.attempt, inputs=inputs)
    )
    going = status.state in (pb.ATTEMPT_STATE_WAITING, pb.ATTEMPT_STATE_RUNNING)
    cause = status.cause or ("Starting." if status.state == pb.ATTEMPT_STATE_WAITING else "")
    if going and (status.step, cause, status.log) == (run.step, run.cause, run.log):
        return False
    result, last = status.model_blob, run.member + 1 == len(run_inputs.members_of(run))
    if result and last and members:
        joining = JoinMembersRequest(model_blobs=[*members, result])
        result = around.services.inference.JoinMembers(joining, timeout=LONG_DEADLINE).model_blob
    description = models.describe(around, result, "model") if result and last else {}
    with around.write() as session:
        if (row := still_running(session, run)) is None:
            return True
        moment = now()
        if row.followed_at and (status.step > row.step or status.model_blob):
            row.seconds += min((moment - row.followed_at).total_seconds(), _LONGEST_STEP_SECONDS)
        row.followed_at = moment if going else None
        row.cause, row.step, row.steps, row.log = cause, status.step, status.steps, status.log
        if status.state == pb.ATTEMPT_STATE_DONE and not last:
            name = f"{row.member:04}"
            session.add(
                RunPartRow(corpus=row.corpus, key=row.key, kind=MEMBER, name=name, content=result)
            )
            row.member, row.attempt, row.interruptions, row.step = row.member + 1, 1, 0, 0
            return True
        if status.state == pb.ATTEMPT_STATE_DONE:
            row.state, row.result, row.description = DONE, result, description
            name_result(session, row)
        elif status.state == pb.ATTEMPT_STATE_FAILED:
            row.state = FAILED
        elif status.state == pb.ATTEMPT_STATE_INTERRUPTED:
            row.interruptions += 1
            if row.interruptions < _MAX_INTERRUPTIONS:
                row.attempt += 1
            else:
                row.state = FAILED
        return row.state != RUNNING


def still_running(session: Session, run: RunRow) -> RunRow | None:
    """The run's row, unless it was cancelled or another controller has moved it on."""
    row = session.get_one(RunRow, (run.corpus, run.key))
    return (
        row if (row.state, row.member, row.attempt) == (RUNNING, run.member, run.attempt) else None
    )


def name_result(session: Session, run: RunRow) -> None:
    if run.state == DONE and run.label:
        model = models.register(session, run, run.label, BASELINE if run.treebank else "trained")
        if run.treebank:
            models.make_base(session, model)


def fail(around: Surroundings, run: RunRow, cause: str) -> None:
    """The attempt is stopped first, so that a retry never trains beside it."""
    while True:
        request = pb.StopTrainingRequest(key=run.worker_key, attempt=run.attempt)
        around.services.training.StopTraining(request)
        with around.write() as session:
            stopped, run = (run.member, run.attempt), session.get_one(RunRow, (run.corpus, run.key))
            if run.state == DONE:
                return
            if (run.member, run.attempt) == stopped:
                run.state, run.cause = FAILED, cause
                return


def cancel(around: Surroundings, corpus: str) -> int:
    with around.read() as session:
        runs = [run for run in unfinished(session) if run.corpus == corpus]
    for run in runs:
        fail(around, run, "Training was cancelled.")
    return len(runs)
