"""The search page."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from emenda_treebank.errors import InputError
from emenda_treebank.labels import TAG_NAMES
from emenda_treebank.search.simple import simple_request
from emenda_web import corpus_api, search_api
from emenda_web.backend import Back, Corpus
from emenda_web.rendering import page
from emenda_web.search_api import PAGE, Offset

router = APIRouter(include_in_schema=False)
_FIELDS = ("word", "lemma", "tag", "feature", "relation", "head", "status")


@router.get("/corpora/{corpus}/search")
def search_page(
    http: Request,
    back: Back,
    corpus: Corpus,
    request: str = "",
    by: str = "",
    group: str | None = None,
    offset: Offset = 0,
) -> Response:
    """Without a request, the documents stand in the place of the hits."""
    view = corpus_api.get_corpus(back, corpus)
    form = {name: http.query_params.get(name, "") for name in _FIELDS}
    found, problem = None, ""
    try:
        if request := request.replace("\r\n", "\n").strip() or simple_request(**form):
            found = search_api.search(back, corpus, request, by, group, offset)
    except InputError as error:
        problem = str(error)

    def query(**changes: object) -> str:
        asked = {"request": request or None, "by": by or None, "group": group} | changes
        return urlencode({name: value for name, value in asked.items() if value is not None})

    return page(
        http,
        "search",
        400 if problem else 200,
        corpus=view,
        form=form,
        tags=list(TAG_NAMES),
        asked={"request": request, "by": by, "group": group if by else None, "offset": offset},
        query=query,
        pieces=_pieces,
        per_page=PAGE,
        problem=problem,
        found=found,
        listing=None if request or problem else search_api.list_documents(back, corpus, offset),
        **search_api.list_constructions(back, corpus),
        **search_api.list_rewrites(back, corpus),
    )


def _pieces(hit: Mapping[str, Any], side: str) -> Iterator[tuple[str, str]]:
    """The text on one side of the keyword, each piece with the node that it is, if any."""
    text, done = hit[side], 0
    before = len(hit["left"] + hit["keyword"]) if side == "right" else 0
    for node in sorted(hit["nodes"], key=lambda each: each["start"]):
        if done <= (start := node["start"] - before) < len(text):
            yield text[done:start], ""
            yield node["form"], node["name"]
            done = start + len(node["form"])
    yield text[done:], ""
