"""The HTTP API for preparation and releases."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2 as pb
from emenda_common.vocabulary import REPLAY
from emenda_web import audit
from emenda_web.accounts import OWNER
from emenda_web.backend import Back, Corpus, Me

router = APIRouter(prefix="/corpora/{corpus}", tags=["corpora"])
_NOBODY = (OWNER, REPLAY)
"""The names under which the installation's own token and `emenda replay` save."""
_Line = Annotated[str, Query(max_length=200)]


@router.post("/preparation")
def prepare_sentences(
    back: Back, me: Me, corpus: Corpus, undo: bool = False, apply: bool = False
) -> dict[str, Any]:
    """Without `apply`, a preview. Only sentences that nobody has begun are changed."""
    request = pb.PrepareSentencesRequest(corpus=corpus, annotator=me.name, undo=undo, apply=apply)
    return to_plain(back.services.corpus.PrepareSentences(request, timeout=LONG_DEADLINE))


@router.get("/release")
def export_release(
    http: Request,
    back: Back,
    corpus: Corpus,
    treebank: _Line = "",
    genre: _Line = "",
    contact: _Line = "",
) -> Response:
    """A zip of the corrected and gold sentences, in the layout of a UD release."""
    audit.remark(http)
    request = pb.ExportReleaseRequest(
        corpus=corpus, treebank=treebank, genre=genre, contact=contact, nobody=_NOBODY
    )
    reply = back.services.corpus.ExportRelease(request, timeout=LONG_DEADLINE)
    return back.download(reply.zip_blob, f"{reply.prefix}-ud.zip", "application/zip")
