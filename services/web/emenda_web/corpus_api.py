"""The HTTP API for corpora and their sentences."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, Response
from google.protobuf import json_format
from google.protobuf.struct_pb2 import Struct

from emenda_common.access import Actor
from emenda_common.messages import enum_number, to_plain, to_struct
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2 as pb
from emenda_common.stubs.controller_pb2 import DrawGoldRequest
from emenda_common.vocabulary import Selection, Status
from emenda_treebank.errors import InputError
from emenda_web import audit
from emenda_web.accounts import OWNER
from emenda_web.backend import Back, Corpus, Me, Uploads, only

router = APIRouter(prefix="/corpora", tags=["corpora"])
CONLLU = "text/plain; charset=utf-8"
_Annotator = Annotated[str, Query(max_length=200)]


@router.get("")
def list_corpora(back: Back, me: Me) -> dict[str, Any]:
    if not (me.admin or me.roles):
        return {"corpora": []}
    request = pb.ListCorporaRequest(among=() if me.admin else me.roles)
    return to_plain(back.services.corpus.ListCorpora(request))


@router.put("/{corpus}")
def create_corpus(back: Back, corpus: Corpus, language: str = "") -> dict[str, Any]:
    settings = to_struct({"language": language} if language else {})
    back.services.corpus.CreateCorpus(pb.CreateCorpusRequest(corpus=corpus, settings=settings))
    return get_corpus(back, corpus)


@router.get("/{corpus}")
def get_corpus(back: Back, corpus: Corpus) -> dict[str, Any]:
    reply = back.services.corpus.ListCorpora(pb.ListCorporaRequest(corpus=corpus))
    return to_plain(reply.corpora[0])


@router.patch("/{corpus}/settings")
def change_settings(
    http: Request, back: Back, corpus: Corpus, settings: Annotated[dict[str, Any], Body()]
) -> dict[str, Any]:
    audit.remark(http, settings=settings)
    request = pb.UpdateSettingsRequest(corpus=corpus, settings=to_struct(settings))
    back.services.corpus.UpdateSettings(request)
    return get_corpus(back, corpus)


@router.post("/{corpus}/sentences")
def import_sentences(
    back: Back,
    me: Me,
    corpus: Corpus,
    files: Uploads,
    status: Annotated[Status, Query(alias="as")] = "unannotated",
    language: str = "",
    annotator: _Annotator = "",
    settings: Annotated[str, Query(description="Changes to make first, as JSON.")] = "{}",
    preview: bool = False,
) -> dict[str, Any]:
    request = pb.ImportSentencesRequest(
        settings=_settings(settings),
        preview=preview,
        corpus=corpus,
        files=files,
        status=enum_number(pb.Status.DESCRIPTOR, status),
        language=language,
        annotator=_credited(annotator, me),
    )
    return to_plain(back.services.corpus.ImportSentences(request, timeout=LONG_DEADLINE))


@router.get("/{corpus}/sentences")
def export_sentences(back: Back, corpus: Corpus, only: Selection | None = None) -> Response:
    status = enum_number(pb.Status.DESCRIPTOR, only or "unspecified")
    request = pb.ExportSentencesRequest(corpus=corpus, status=status)
    reply = back.services.corpus.ExportSentences(request, timeout=LONG_DEADLINE)
    return back.download(reply.conllu_blob, f"{corpus}.conllu", CONLLU)


@router.post("/{corpus}/transcription")
def revise_transcription(
    back: Back,
    me: Me,
    corpus: Corpus,
    files: Uploads,
    revises: str = "",
    apply: bool = False,
    exclude_missing: bool = False,
) -> dict[str, Any]:
    """Without `apply`, a preview of the differences."""
    request = pb.ReviseTranscriptionRequest(
        corpus=corpus,
        file=only(files),
        revises=revises,
        apply=apply,
        exclude_missing=exclude_missing,
        annotator=me.name,
    )
    return to_plain(back.services.corpus.ReviseTranscription(request, timeout=LONG_DEADLINE))


@router.post("/{corpus}/gold")
def draw_gold(
    back: Back,
    corpus: Corpus,
    sentences: Annotated[int, Query(ge=0, lt=2**31, description="The whole gold set's size.")],
    preannotate: bool = False,
) -> dict[str, Any]:
    request = DrawGoldRequest(corpus=corpus, sentences=sentences, preannotate=preannotate)
    return to_plain(back.services.controller.DrawGold(request, timeout=LONG_DEADLINE))


@router.post("/{corpus}/corrections")
def submit_corrections(
    back: Back,
    me: Me,
    corpus: Corpus,
    files: Uploads,
    annotator: _Annotator = "",
    overwrite: bool = False,
    outside_batches: bool = False,
) -> dict[str, Any]:
    request = pb.SubmitCorrectionsRequest(
        corpus=corpus,
        files=files,
        annotator=_credited(annotator, me),
        overwrite=overwrite,
        outside_batches=outside_batches,
    )
    return to_plain(back.services.corpus.SubmitCorrections(request, timeout=LONG_DEADLINE))


@router.get("/{corpus}/revisions")
def list_revisions(back: Back, me: Me, corpus: Corpus, sent_id: str) -> dict[str, Any]:
    request = pb.ListRevisionsRequest(corpus=corpus, sent_id=sent_id, annotator=me.name)
    return to_plain(back.services.corpus.ListRevisions(request))


def _credited(annotator: str, me: Actor) -> str:
    """The installation's own token is nobody in particular."""
    return annotator or (me.name if me.name != OWNER else "")


def _settings(text: str) -> Struct:
    try:
        return json_format.Parse(text, Struct())
    except json_format.ParseError:
        raise InputError("settings: give a JSON object.") from None
