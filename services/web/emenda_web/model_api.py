"""The HTTP API for models, training runs, evaluations and predictions."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs.corpus_pb2 import ExportWithPredictionsRequest
from emenda_web.backend import Back, Corpus, Me, Uploads, only
from emenda_web.corpus_api import CONLLU

router = APIRouter(tags=["models"])


@router.get("/models")
def list_models(back: Back, me: Me, corpus: str = "") -> dict[str, Any]:
    corpora = [corpus] if corpus or me.admin else sorted(me.roles)
    replies = (back.services.controller.ListModels(pb.ListModelsRequest(corpus=c)) for c in corpora)
    return {"models": [to_plain(model) for reply in replies for model in reply.models]}


@router.get("/models/{name}")
def get_model(back: Back, name: str) -> dict[str, Any]:
    return to_plain(back.services.controller.GetModel(pb.GetModelRequest(name=name)).model)


@router.get("/models/{name}/file")
def export_model(back: Back, name: str) -> Response:
    blob = back.services.controller.GetModel(pb.GetModelRequest(name=name)).model_blob
    return back.download(blob, f"{name}.emenda", "application/zip")


@router.post("/models/{name}/evaluations")
def evaluate_model(back: Back, name: str, accept: bool = False) -> dict[str, Any]:
    request = pb.EvaluateModelRequest(name=name, accept=accept)
    return to_plain(back.services.controller.EvaluateModel(request, timeout=LONG_DEADLINE))


@router.put("/models/{name}/publication")
def publish_model(back: Back, name: str, published: bool = True) -> dict[str, Any]:
    """Lets anyone use the model at `/process`, without a token, or stops that."""
    return to_plain(
        back.services.controller.Publish(pb.PublishRequest(name=name, published=published))
    )


@router.post("/corpora/{corpus}/models")
def upload_model(back: Back, corpus: Corpus, files: Uploads, base: bool = False) -> dict[str, Any]:
    request = pb.AddModelRequest(corpus=corpus, file=only(files), base=base)
    return to_plain(back.services.controller.AddModel(request, timeout=LONG_DEADLINE).model)


@router.post("/corpora/{corpus}/models/{name}")
def copy_model(back: Back, corpus: Corpus, name: str, base: bool = False) -> dict[str, Any]:
    request = pb.AddModelRequest(corpus=corpus, model=name, base=base)
    return to_plain(back.services.controller.AddModel(request).model)


@router.post("/corpora/{corpus}/base")
def train_base(
    back: Back, corpus: Corpus, files: Uploads, licence: Annotated[str, Query(max_length=200)] = ""
) -> dict[str, Any]:
    """Trains a model on a treebank from elsewhere, which then becomes the corpus's base."""
    request = pb.TrainModelRequest(corpus=corpus, treebank=files, licence=licence)
    reply = back.services.controller.TrainModel(request, timeout=LONG_DEADLINE)
    return to_plain(reply.run) | {"notes": list(reply.notes)}


@router.delete("/corpora/{corpus}/base")
def clear_base(back: Back, corpus: Corpus) -> dict[str, Any]:
    return to_plain(back.services.controller.ClearBase(pb.ClearBaseRequest(corpus=corpus)))


@router.post("/corpora/{corpus}/runs")
def train_model(back: Back, corpus: Corpus) -> dict[str, Any]:
    request = pb.TrainModelRequest(corpus=corpus)
    return to_plain(back.services.controller.TrainModel(request, timeout=LONG_DEADLINE).run)


@router.get("/corpora/{corpus}/runs/{key}")
def get_run(back: Back, corpus: Corpus, key: str) -> dict[str, Any]:
    """`key` may be `latest`."""
    request = pb.GetRunRequest(corpus=corpus, key="" if key == "latest" else key)
    return to_plain(back.services.controller.GetRun(request).run)


@router.delete("/corpora/{corpus}/runs")
def cancel_training(back: Back, corpus: Corpus) -> dict[str, Any]:
    request = pb.CancelTrainingRequest(corpus=corpus)
    return to_plain(back.services.controller.CancelTraining(request))


@router.post("/corpora/{corpus}/annotation")
def annotate_corpus(back: Back, corpus: Corpus) -> dict[str, Any]:
    request = pb.AnnotateCorpusRequest(corpus=corpus)
    reply = back.services.controller.AnnotateCorpus(request, timeout=LONG_DEADLINE)
    return to_plain(reply.annotation)


@router.get("/corpora/{corpus}/annotation")
def get_annotation(back: Back, corpus: Corpus) -> dict[str, Any]:
    request = pb.GetAnnotationRequest(corpus=corpus)
    return to_plain(back.services.controller.GetAnnotation(request).annotation)


@router.get("/corpora/{corpus}/predictions")
def export_with_predictions(back: Back, corpus: Corpus) -> Response:
    done = back.services.controller.GetAnnotation(pb.GetAnnotationRequest(corpus=corpus, done=True))
    request = ExportWithPredictionsRequest(
        corpus=corpus, model=done.annotation.model, shard_blobs=done.shard_blobs
    )
    reply = back.services.corpus.ExportWithPredictions(request, timeout=LONG_DEADLINE)
    return back.download(reply.conllu_blob, f"{corpus}-annotated.conllu", CONLLU)
