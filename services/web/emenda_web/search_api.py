"""The HTTP API for search, rewrites and documents' metadata."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Query, Request, Response

from emenda_common.errors import NotFound
from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import search_pb2 as pb
from emenda_common.stubs.controller_pb2 import GetAnnotationRequest
from emenda_web import audit
from emenda_web.backend import Back, Backend, Corpus, Me, Uploads, only

router = APIRouter(prefix="/corpora/{corpus}", tags=["search"])
PAGE = 50
Offset = Annotated[int, Query(ge=0, lt=2**30)]
_Limit = Annotated[int, Query(ge=0, lt=2**30, description="Up to 1,000.")]
_Annotator = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]
_Request = Annotated[str, Query(description="In Grew's syntax.")]
_By = Annotated[str, Query(description="What to group by, like X.lemma or decade.")]
_Group = Annotated[str | None, Query(description="Keep only the hits with this value of `by`.")]


@router.get("/search")
def search(
    back: Back,
    corpus: Corpus,
    request: _Request,
    by: _By = "",
    group: _Group = None,
    offset: Offset = 0,
    limit: _Limit = PAGE,
) -> dict[str, Any]:
    asked = pb.SearchRequest(request=request, by=by, group=group, offset=offset, limit=limit)
    reply, model = _search(back, corpus, asked)
    return {k: v for k, v in to_plain(reply).items() if k != "csv_blob"} | {"model": model}


@router.get("/search/csv")
def export_hits(
    http: Request,
    back: Back,
    corpus: Corpus,
    request: _Request,
    by: _By = "",
    group: _Group = None,
    groups: Annotated[bool, Query(description="The groups' counts instead of the hits.")] = False,
) -> Response:
    audit.remark(http)
    export = pb.SEARCH_EXPORT_GROUPS if groups else pb.SEARCH_EXPORT_HITS
    asked = pb.SearchRequest(request=request, by=by, group=group, export=export)
    name = f"{corpus}-{'groups' if groups else 'hits'}.csv"
    return back.download(_search(back, corpus, asked)[0].csv_blob, name, "text/csv; charset=utf-8")


@router.get("/documents")
def list_documents(
    back: Back, corpus: Corpus, offset: Offset = 0, limit: _Limit = PAGE
) -> dict[str, Any]:
    request = pb.ListDocumentsRequest(corpus=corpus, offset=offset, limit=limit)
    return to_plain(back.services.search.ListDocuments(request, timeout=LONG_DEADLINE))


@router.post("/documents")
def import_documents(
    back: Back,
    corpus: Corpus,
    files: Uploads,
    replace: bool = False,
    id_column: str = "",
    date_column: str = "",
) -> dict[str, Any]:
    request = pb.ImportDocumentsRequest(
        corpus=corpus,
        file=only(files),
        replace=replace,
        id_column=id_column,
        date_column=date_column,
    )
    return to_plain(back.services.search.ImportDocuments(request, timeout=LONG_DEADLINE))


@router.get("/rewrites")
def list_rewrites(back: Back, corpus: Corpus) -> dict[str, Any]:
    return to_plain(back.services.search.ListRewrites(pb.ListRewritesRequest(corpus=corpus)))


@router.post("/rewrites")
def rewrite(
    http: Request,
    back: Back,
    me: Me,
    corpus: Corpus,
    rule: Annotated[str, Body(description="A request, followed by its commands.")],
    gold: Annotated[bool, Body()] = False,
    apply: Annotated[str | None, Body(description="The fingerprint of its preview.")] = None,
    annotator: _Annotator = "",
    offset: Offset = 0,
    limit: _Limit = PAGE,
) -> dict[str, Any]:
    """Without `apply`, a preview of the changes."""
    audit.remark(http, applied=bool(apply))
    request = pb.RewriteRequest(
        corpus=corpus,
        rule=rule,
        gold=gold,
        apply=apply or "",
        annotator=annotator or me.name,
        offset=offset,
        limit=limit,
    )
    reply = back.services.search.Rewrite(request, timeout=LONG_DEADLINE)
    return to_plain(reply) | {"rule": rule, "gold": gold}


@router.delete("/rewrites/{number}")
def undo_rewrite(
    back: Back,
    me: Me,
    corpus: Corpus,
    number: Annotated[int, Path(ge=0, lt=2**31)],
    annotator: _Annotator = "",
) -> dict[str, Any]:
    request = pb.UndoRewriteRequest(corpus=corpus, number=number, annotator=annotator or me.name)
    return to_plain(back.services.search.UndoRewrite(request, timeout=LONG_DEADLINE))


@router.get("/constructions")
def list_constructions(back: Back, corpus: Corpus) -> dict[str, Any]:
    request = pb.ListConstructionsRequest(corpus=corpus)
    return to_plain(back.services.search.ListConstructions(request))


@router.put("/constructions")
def set_construction(
    http: Request,
    back: Back,
    corpus: Corpus,
    title: Annotated[str, Body()],
    request: Annotated[str, Body()],
) -> dict[str, Any]:
    audit.remark(http, title=title)
    asked = pb.SetConstructionRequest(corpus=corpus, title=title, request=request)
    return to_plain(back.services.search.SetConstruction(asked))


@router.delete("/constructions")
def remove_construction(back: Back, corpus: Corpus, title: str) -> dict[str, Any]:
    request = pb.RemoveConstructionRequest(corpus=corpus, title=title)
    return to_plain(back.services.search.RemoveConstruction(request))


def _search(
    back: Backend, corpus: str, request: pb.SearchRequest
) -> tuple[pb.SearchResponse, str | None]:
    """With the model whose predictions were searched, if any."""
    request.corpus, model = corpus, None
    with suppress(NotFound):
        done = back.services.controller.GetAnnotation(
            GetAnnotationRequest(corpus=corpus, done=True)
        )
        request.shard_blobs.extend(done.shard_blobs)
        model = done.annotation.model
    return back.services.search.Search(request, timeout=LONG_DEADLINE), model
