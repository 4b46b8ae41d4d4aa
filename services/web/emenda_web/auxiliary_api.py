"""The HTTP API for a corpus's auxiliary treebanks."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query

from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import corpus_pb2 as pb
from emenda_web.backend import Back, Corpus, Uploads

router = APIRouter(prefix="/corpora/{corpus}/auxiliary", tags=["auxiliary treebanks"])


@router.get("")
def list_auxiliaries(back: Back, corpus: Corpus) -> dict[str, Any]:
    return to_plain(back.services.corpus.ListAuxiliaries(pb.ListAuxiliariesRequest(corpus=corpus)))


@router.post("/{treebank}")
def add_auxiliary(
    back: Back,
    corpus: Corpus,
    treebank: str,
    files: Uploads,
    licence: Annotated[str, Query(max_length=200)] = "",
) -> dict[str, Any]:
    """New files for a name that is there keep its mapping."""
    request = pb.SetAuxiliaryRequest(corpus=corpus, treebank=treebank, files=files)
    if licence:
        request.licence = licence
    return to_plain(back.services.corpus.SetAuxiliary(request, timeout=LONG_DEADLINE))


@router.patch("/{treebank}")
def change_auxiliary(
    back: Back, corpus: Corpus, treebank: str, rules: Annotated[str | None, Body(embed=True)] = None
) -> dict[str, Any]:
    """Sets the mapping: a rule a line."""
    request = pb.SetAuxiliaryRequest(corpus=corpus, treebank=treebank, rules=rules or "")
    return to_plain(back.services.corpus.SetAuxiliary(request))


@router.delete("/{treebank}")
def remove_auxiliary(back: Back, corpus: Corpus, treebank: str) -> dict[str, Any]:
    request = pb.RemoveAuxiliaryRequest(corpus=corpus, treebank=treebank)
    return to_plain(back.services.corpus.RemoveAuxiliary(request))


@router.get("/{treebank}/differences")
def compare_auxiliary(back: Back, corpus: Corpus, treebank: str) -> dict[str, Any]:
    request = pb.CompareAuxiliaryRequest(corpus=corpus, treebank=treebank)
    return to_plain(back.services.corpus.CompareAuxiliary(request, timeout=LONG_DEADLINE))
