"""The requests that a corpus keeps under titles."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.errors import NotFound
from emenda_common.stubs import search_pb2 as pb
from emenda_corpus.search.tables import ConstructionRow
from emenda_treebank.errors import InputError
from emenda_treebank.raw.cells import one_line
from emenda_treebank.search.requests import read_request
from emenda_treebank.sentence import compose

MAX_CONSTRUCTIONS, MAX_TITLE = 200, 100


def listed(session: Session, corpus: str) -> list[pb.Construction]:
    rows = session.scalars(select(ConstructionRow).filter_by(corpus=corpus))
    views = (pb.Construction(title=row.title, request=row.request) for row in rows)
    return sorted(views, key=lambda each: (each.title.casefold(), each.title))


def keep(session: Session, corpus: str, title: str, request: str) -> list[str]:
    """Returns notes, with the request that had the title, so that it is not lost unseen."""
    if not 0 < len(title := _tidy(title)) <= MAX_TITLE:
        raise InputError(f"A construction needs a title of up to {MAX_TITLE} characters.")
    if not read_request(request).pattern.nodes:
        raise InputError("A construction needs a pattern with a node: its first is the word meant.")
    if old := session.get(ConstructionRow, (corpus, title)):
        earlier, old.request = old.request, request
        return [f"It takes the place of: {earlier}"] * (earlier != request)
    if len(listed(session, corpus)) >= MAX_CONSTRUCTIONS:
        raise InputError(f"A corpus keeps up to {MAX_CONSTRUCTIONS} constructions. Remove one.")
    session.add(ConstructionRow(corpus=corpus, title=title, request=request))
    return []


def remove(session: Session, corpus: str, title: str) -> None:
    if (row := session.get(ConstructionRow, (corpus, _tidy(title)))) is None:
        raise NotFound(f"The corpus {corpus} has no construction {title!r}.")
    session.delete(row)


def _tidy(title: str) -> str:
    return compose(one_line(title))
