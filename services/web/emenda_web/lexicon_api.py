"""The HTTP API for the lexicon and the reference word lists."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query, Response
from pydantic import BaseModel, ConfigDict

from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE
from emenda_common.stubs import lexicon_pb2 as pb
from emenda_common.stubs.corpus_pb2 import ImportLexiconRequest
from emenda_web.backend import Back, Corpus, Me, Uploads, only

router = APIRouter(prefix="/corpora/{corpus}", tags=["lexicon"])
Offset = Annotated[int, Query(ge=0, lt=2**30)]
Version = Annotated[int, Query(ge=0, lt=2**31, description="0 for the latest.")]
_Limit = Annotated[int, Query(ge=1, le=500)]
_MEDIA = {"json": "application/json", "csv": "text/csv; charset=utf-8"}


class LexiconEntry(BaseModel):
    """An entry that was listed can be sent back as it is."""

    form: str
    lemma: str
    tag: str | None = None
    gloss: str | None = None


class EntryChange(BaseModel):
    """Without `old` an entry is added, and without `new` one is removed."""

    model_config = ConfigDict(extra="forbid")

    old: LexiconEntry | None = None
    new: LexiconEntry | None = None


class Edit(EntryChange):
    """One change, or several in `changes`."""

    changes: list[EntryChange] = []


@router.post("/lexicon")
def import_lexicon(
    back: Back, me: Me, corpus: Corpus, files: Uploads, replace: bool = False
) -> dict[str, Any]:
    request = ImportLexiconRequest(
        corpus=corpus, file=only(files), replace=replace, annotator=me.name
    )
    return to_plain(back.services.corpus.ImportLexicon(request, timeout=LONG_DEADLINE))


@router.get("/lexicon")
def export_lexicon(
    back: Back, corpus: Corpus, version: Version = 0, format: Literal["json", "csv"] = "json"
) -> Response:
    request = pb.ListEntriesRequest(corpus=corpus, version=version, file_format=format)
    blob = back.services.lexicon.ListEntries(request, timeout=LONG_DEADLINE).file_blob
    name = f"{corpus}-lexicon{f'-{version}' if version else ''}.{format}"
    return back.download(blob, name, _MEDIA[format])


@router.get("/lexicon/entries")
def list_entries(
    back: Back,
    corpus: Corpus,
    text: Annotated[str, Query(description="Part of a form, lemma or gloss.")] = "",
    tag: str = "",
    language: str = "",
    version: Version = 0,
    offset: Offset = 0,
    limit: _Limit = 50,
) -> dict[str, Any]:
    request = pb.ListEntriesRequest(
        corpus=corpus,
        text=text,
        tag=tag,
        language=language,
        version=version,
        offset=offset,
        limit=limit,
    )
    return _without(to_plain(back.services.lexicon.ListEntries(request)), "file_blob")


@router.patch("/lexicon/entries")
def edit_lexicon(back: Back, me: Me, corpus: Corpus, edit: Edit) -> dict[str, Any]:
    """All or nothing. Answers 409 if an `old` entry is no longer as it is given."""
    request = pb.EditLexiconRequest(corpus=corpus, annotator=me.name)
    for change in [edit] * bool(edit.old or edit.new) + edit.changes:
        request.changes.add(**change.model_dump(include={"old", "new"}, exclude_none=True))
    return to_plain(back.services.lexicon.EditLexicon(request).outcome)


@router.post("/lexicon/building")
def build_lexicon(
    back: Back,
    me: Me,
    corpus: Corpus,
    at_least: Annotated[int, Query(ge=1, lt=2**31, description="Times that a word is seen.")] = 1,
    replace: bool = False,
) -> dict[str, Any]:
    """Adds the words of the corrected sentences."""
    request = pb.BuildLexiconRequest(
        corpus=corpus, annotator=me.name, at_least=at_least, replace=replace
    )
    return to_plain(back.services.lexicon.BuildLexicon(request, timeout=LONG_DEADLINE).outcome)


@router.get("/lexicon/versions")
def list_lexicon_versions(
    back: Back, corpus: Corpus, offset: Offset = 0, limit: _Limit = 50
) -> dict[str, Any]:
    request = pb.ListLexiconVersionsRequest(corpus=corpus, offset=offset, limit=limit)
    return to_plain(back.services.lexicon.ListLexiconVersions(request))


@router.post("/lexicon/versions/{number}")
def restore_lexicon(
    back: Back, me: Me, corpus: Corpus, number: Annotated[int, Path(ge=1, lt=2**31)]
) -> dict[str, Any]:
    """Makes that version's entries the next version."""
    request = pb.RestoreLexiconRequest(corpus=corpus, annotator=me.name, version=number)
    return to_plain(back.services.lexicon.RestoreLexicon(request).outcome)


@router.get("/lexicon/unknown")
def list_unknown_words(
    back: Back, corpus: Corpus, offset: Offset = 0, limit: _Limit = 50
) -> dict[str, Any]:
    request = pb.ListUnknownWordsRequest(corpus=corpus, offset=offset, limit=limit)
    return to_plain(back.services.lexicon.ListUnknownWords(request, timeout=LONG_DEADLINE))


@router.get("/word-lists")
def list_word_lists(back: Back, corpus: Corpus) -> dict[str, Any]:
    reply = back.services.lexicon.ListWordLists(pb.ListWordListsRequest(corpus=corpus))
    return {"word_lists": [_without(to_plain(each), "words_blob") for each in reply.word_lists]}


@router.post("/word-lists/{word_list}")
def set_word_list(
    back: Back, corpus: Corpus, word_list: str, files: Uploads, label: str = "", first: bool = False
) -> dict[str, Any]:
    """Replaces a list of the same name. With `first`, it is consulted before the others."""
    request = pb.SetWordListRequest(
        corpus=corpus, word_list=word_list, label=label, files=files, first=first
    )
    reply = back.services.lexicon.SetWordList(request, timeout=LONG_DEADLINE)
    return _without(to_plain(reply.word_list), "words_blob") | {"notes": list(reply.notes)}


@router.delete("/word-lists/{word_list}")
def remove_word_list(back: Back, corpus: Corpus, word_list: str) -> dict[str, Any]:
    request = pb.RemoveWordListRequest(corpus=corpus, word_list=word_list)
    return to_plain(back.services.lexicon.RemoveWordList(request))


def _without(answer: dict[str, Any], field: str) -> dict[str, Any]:
    return {name: value for name, value in answer.items() if name != field}
