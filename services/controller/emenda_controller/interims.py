"""Learning within a batch: what is still waiting is pre-annotated again as corrections come in."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2
from emenda_controller import run_inputs, runs
from emenda_controller.rounds import changing
from emenda_controller.surroundings import Setup, Surroundings
from emenda_controller.tables import DONE, FAILED, InterimRow, RoundRow, RunRow

LEAST_WORDS = 100
GROWTH = 0.1
"""A training is due when the corrections have grown by this share, and by `LEAST_WORDS`."""
_AT_ONCE = 1000  # saves wait while they are replaced


def advance(around: Surroundings, seen: RoundRow) -> bool:
    """For a round that is being corrected: queue a training if one is due, or use its model."""
    with around.read() as session:
        earlier = _of_round(session, seen.corpus, seen.number)
        going = next((each for each in earlier if each.replaced is None), None)
        run = going and session.get_one(RunRow, (seen.corpus, going.run))
    if run and run.state not in (DONE, FAILED):
        return False
    corpus, name = around.services.corpus, seen.corpus
    batch = corpus.GetBatch(corpus_pb2.GetBatchRequest(corpus=name, round=seen.number))
    if going and run:
        replaced = _preannotate(around, seen, run, batch.unseen)
        with changing(around, seen) as (session, _):
            row = session.get_one(InterimRow, (name, going.round, going.words))
            row.replaced = row.replaced or "\n".join(replaced)
        return True
    words = batch.batch.corrected.words
    new = words - (earlier[-1].words if earlier else 0)
    if new < LEAST_WORDS or not batch.unseen or not _wanted(setup := around.setup(name)):
        return False
    [sizes] = corpus.ListCorpora(corpus_pb2.ListCorporaRequest(corpus=name)).corpora
    if new < GROWTH * (sizes.corrected.words - new):
        return False
    exporting = corpus_pb2.ExportSentencesRequest(corpus=name, status=corpus_pb2.STATUS_CORRECTED)
    with around.blobs.using(
        corpus.ExportSentences(exporting, timeout=LONG_DEADLINE).conllu_blob
    ) as blob:
        purpose = f"round {seen.number}, after {words} words"
        snapshot = runs.store_passing(around, purpose, around.blobs.read(blob).decode())
    parts = run_inputs.gather(around, name, setup)
    with changing(around, seen) as (session, _):
        if len(_of_round(session, name, seen.number)) == len(earlier):
            run = runs.queue(session, name, snapshot, setup, parts)
            run.passing = True
            session.add(InterimRow(corpus=name, round=seen.number, words=words, run=run.key))
    return True


def model_for(session: Session, corpus: str, number: int, sent_id: str | None) -> str | None:
    """The one whose pre-annotation the sentence has, if it was pre-annotated again."""
    for each in reversed(_of_round(session, corpus, number)):
        if sent_id in (each.replaced or "").split("\n"):
            return session.get_one(RunRow, (corpus, each.run)).result
    return None


def wind_up(around: Surroundings, finished: RoundRow) -> None:
    """The round's own models stay for one round more, to advise on what was left of its batch."""
    with around.read() as session:
        rows = session.scalars(select(InterimRow).filter_by(corpus=finished.corpus)).all()
        going = [session.get_one(RunRow, (r.corpus, r.run)) for r in rows if r.replaced is None]
    for run in going:
        runs.fail(around, run, "The round was finished.")
    with around.write() as session:
        for each in session.scalars(select(InterimRow).filter_by(corpus=finished.corpus)).all():
            if each.round < finished.number or not each.replaced:
                runs.let_go(session, session.get_one(RunRow, (each.corpus, each.run)))
                session.delete(each)


def _wanted(setup: Setup) -> bool:
    """Ensembles and the other engines take too long to train."""
    training = setup.settings.training
    quick = training.engine == "compact" and training.members == 1
    return setup.settings.learn_within_batch and quick


def _of_round(session: Session, corpus: str, number: int) -> Sequence[InterimRow]:
    query = select(InterimRow).filter_by(corpus=corpus, round=number)
    return session.scalars(query.order_by(InterimRow.words)).all()


def _preannotate(
    around: Surroundings, seen: RoundRow, run: RunRow, unseen: Sequence[int]
) -> Sequence[str]:
    if not (run.result and unseen):
        return ()
    corpus = around.services.corpus
    text = corpus.ExportSentences(
        corpus_pb2.ExportSentencesRequest(corpus=seen.corpus, sentences=unseen[:_AT_ONCE])
    )
    annotated = around.preannotate(text.conllu_blob, run.result, around.setup(seen.corpus))
    request = corpus_pb2.SetPreannotationRequest(
        corpus=seen.corpus,
        round=seen.number,
        conllu_blob=annotated.conllu_blob,
        confidence_blob=annotated.confidence_blob,
        again=True,
    )
    return (
        corpus.SetPreannotation(request, timeout=LONG_DEADLINE).replaced if text.sentences else ()
    )
