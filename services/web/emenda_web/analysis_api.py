"""The HTTP API for analyses, cross-validation and the report."""

import json
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from emenda_common.errors import Conflict
from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs.corpus_pb2 import Upload
from emenda_common.vocabulary import FOLDS, AnalysisKind
from emenda_treebank.errors import InputError
from emenda_web import corpus_api, report
from emenda_web.backend import Back, Backend, Corpus, Uploads, attachment
from emenda_web.rendering import document

router = APIRouter(prefix="/corpora/{corpus}", tags=["analyses"])
Model = Annotated[str, Query(description="One of the corpus's. By default, the one that it uses.")]
Worth = Annotated[
    float | None, Query(gt=0, le=100, description="The points that 1,000 words must buy.")
]


@router.get("/analyses/{kind}")
def get_analysis(
    back: Back,
    corpus: Corpus,
    kind: AnalysisKind,
    model: Model = "",
    against: Annotated[str, Query(description="By default, the model before.")] = "",
    worth: Worth = None,
) -> Response:
    """Answers 409 with what the corpus still lacks for it."""
    result = _analysed(back, corpus, kind, subject=model, against=against, worth=worth)
    return Response(result, media_type="application/json")


@router.post("/comparison")
def compare_treebanks(
    back: Back,
    corpus: Corpus,
    files: Uploads,
    html: Annotated[bool, Query(description="Give it under `html`, as its page shows it.")] = False,
) -> dict[str, Any]:
    """The analysis `start`, with each file as a further candidate. Nothing is stored."""
    analysis = dict(json.loads(_analysed(back, corpus, "start", files)))
    return {"html": document("comparison", analysis=analysis)} if html else analysis


@router.get("/report")
def get_report(back: Back, corpus: Corpus, format: Literal["html", "zip"] = "html") -> Response:
    """The zip holds the page, each table as CSV and LaTeX, and each figure as SVG."""
    sections = {kind: analysis_or_lack(back, corpus, kind) for kind in report.TITLES}
    page = report.to_html(corpus_api.get_corpus(back, corpus), sections)
    headers = attachment(f"{corpus}-report.{format}")
    if format == "html":
        return Response(page, media_type="text/html", headers=headers)
    return Response(report.to_zip(page, sections), media_type="application/zip", headers=headers)


@router.post("/cross-validation")
def cross_validate(
    back: Back, corpus: Corpus, folds: Annotated[int, Query(ge=0, lt=2**31)] = FOLDS
) -> dict[str, Any]:
    request = pb.CrossValidateRequest(corpus=corpus, folds=folds)
    reply = back.services.controller.CrossValidate(request, timeout=LONG_DEADLINE)
    return to_plain(reply.validation)


@router.get("/cross-validation")
def get_validation(back: Back, corpus: Corpus) -> dict[str, Any]:
    request = pb.GetValidationRequest(corpus=corpus)
    return to_plain(back.services.controller.GetValidation(request).validation)


def analysis_or_lack(back: Backend, corpus: str, kind: str, **options: Any) -> dict[str, Any]:
    """For a page, on which what the corpus still lacks is a finding like any other."""
    try:
        return dict(json.loads(_analysed(back, corpus, kind, **options)))
    except (Conflict, InputError) as lack:
        return {"findings": [str(lack)], "tables": {}, "plots": {}, "cases": [], "sentences": []}


def _analysed(
    back: Backend, corpus: str, kind: str, treebanks: Sequence[Upload] = (), **options: Any
) -> bytes:
    request = pb.AnalyseCorpusRequest(corpus=corpus, kind=kind, treebanks=treebanks, **options)
    blob = back.services.controller.AnalyseCorpus(request, timeout=LONG_DEADLINE).result_blob
    with back.blobs.using(blob):
        return back.blobs.read(blob)
