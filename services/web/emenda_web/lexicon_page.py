"""The lexicon page. It shows one of its views at a time, and asks only for that one's data."""

import re
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from emenda_treebank.labels import TAG_NAMES
from emenda_treebank.languages import INDETERMINATE
from emenda_web import corpus_api, lexicon_api
from emenda_web.backend import Back, Corpus
from emenda_web.rendering import page

router = APIRouter(include_in_schema=False)
_ROWS = {"entries": 50, "unknown": 15, "versions": 20, "lists": 0}
_CONTEXT = 45


@router.get("/corpora/{corpus}/lexicon")
def lexicon_page(
    request: Request,
    back: Back,
    corpus: Corpus,
    view: Literal["entries", "unknown", "versions", "lists"] = "entries",
    text: str = "",
    tag: str = "",
    language: str = "",
    version: lexicon_api.Version = 0,
    offset: lexicon_api.Offset = 0,
    change: Annotated[int, Query(description="The row that is open, from 1.")] = 0,
) -> Response:
    filters: dict[str, Any] = {"text": text, "tag": tag, "language": language, "version": version}
    rows, lists = _ROWS[view], lexicon_api.list_word_lists(back, corpus)["word_lists"]
    found: dict[str, Any] = {}
    if view == "entries":
        found = lexicon_api.list_entries(back, corpus, **filters, offset=offset, limit=rows)
    elif view == "unknown":
        found = lexicon_api.list_unknown_words(back, corpus, offset, rows)
    elif view == "versions":
        found = lexicon_api.list_lexicon_versions(back, corpus, offset, rows)

    def link(**changes: object) -> str:
        query = {"view": view, **filters, "offset": offset, **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})

    return page(
        request,
        "lexicon",
        corpus=corpus_api.get_corpus(back, corpus),
        view=view,
        filters=filters,
        found=found,
        lists=lists,
        languages=[*dict.fromkeys(each["label"] for each in lists), INDETERMINATE],
        tags=list(TAG_NAMES),
        offset=offset,
        rows=rows,
        change=change,
        link=link,
        around=_around,
    )


def _around(text: str, form: str) -> str:
    """As much of a sentence as fits beside one of its words."""
    match = re.search(rf"(?<!\w){re.escape(form)}(?!\w)", text)
    place = match.start() if match else max(text.find(form), 0)
    start, end = text.rfind(" ", 0, max(place - _CONTEXT, 0)) + 1, place + len(form) + _CONTEXT
    shown = text[start:end] + text[end:].partition(" ")[0][:_CONTEXT]
    return "… " * (start > 0) + shown + " …" * (start + len(shown) < len(text))
