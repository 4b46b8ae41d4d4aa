"""Training that a person asks for, outside a round."""

from collections.abc import Sequence
from pathlib import PurePath

from emenda_common.errors import Conflict
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs import corpus_pb2
from emenda_controller import models, run_inputs, runs
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import RunRow


def on_corrections(
    around: Surroundings, request: pb.TrainModelRequest
) -> tuple[RunRow, Sequence[str]]:
    setup = around.setup(request.corpus)
    exporting = corpus_pb2.ExportSentencesRequest(
        corpus=request.corpus, status=corpus_pb2.STATUS_CORRECTED, lasting=True
    )
    snapshot = around.services.corpus.ExportSentences(exporting, timeout=LONG_DEADLINE)
    if not snapshot.sentences:
        raise Conflict(f"The corpus {request.corpus} has no corrected sentence to train on.")
    parts = run_inputs.gather(around, request.corpus, setup)
    with around.write() as session:
        run = runs.queue(session, request.corpus, snapshot.conllu_blob, setup, parts)
        run.label = f"run-{run.key[:8]}"
        runs.name_result(session, run)
    return run, ()


def on_treebank(
    around: Surroundings, request: pb.TrainModelRequest
) -> tuple[RunRow, Sequence[str]]:
    setup = around.setup(request.corpus)
    preparing = corpus_pb2.PrepareTreebankRequest(corpus=request.corpus, files=request.treebank)
    prepared = around.services.corpus.PrepareTreebank(preparing, timeout=LONG_DEADLINE)
    name = ", ".join(PurePath(each.name).stem for each in request.treebank)[:200]
    treebank, parts = runs.Treebank(name, request.licence), run_inputs.encoders(around, setup)
    with around.write() as session:
        run = runs.queue(session, request.corpus, prepared.conllu_blob, setup, parts, treebank)
        run.label = f"{models.label_from(name)}-{run.key[:4]}"
        runs.name_result(session, run)
    return run, prepared.notes
