"""Answers a search."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from emenda_common.blobs import BlobStore
from emenda_common.stubs import search_pb2 as pb
from emenda_corpus.tables import RESERVED, UNANNOTATED
from emenda_treebank.errors import InputError
from emenda_treebank.search.clauses import Feature
from emenda_treebank.search.concordance import SHOWN_CELLS, Hit, hit_rows
from emenda_treebank.search.counting import Counts, count
from emenda_treebank.search.metadata import DOCUMENT, STATUS, Documents, Stretch
from emenda_treebank.search.queries import Query
from emenda_treebank.spreadsheets import csv_lines

MAX_PAGE = MAX_GROUPS = 1000
MAX_ROWS = 1_000_000
"""About what a spreadsheet holds."""
Stretches = Callable[[], Iterator[Stretch]]
"""Goes through a corpus from its start."""


def page_of(offset: int, limit: int) -> slice:
    if offset < 0 or not 0 <= limit <= MAX_PAGE:
        raise InputError(f"A page has up to {MAX_PAGE:,} items, from an offset of 0 or more.")
    return slice(offset, offset + limit)


def answer(query: Query, stretches: Stretches, known: Documents, page: slice) -> pb.SearchResponse:
    counts = count(query, stretches(), page)
    return pb.SearchResponse(
        hits=counts.hits.total(),
        sentences=counts.sentences,
        documents=len(counts.documents),
        searched_words=counts.searched_words.total(),
        hits_by_status=counts.hits,
        groups=[
            pb.HitGroup(**each._asdict(), per_thousand=each.per_thousand)
            for each in counts.groups[:MAX_GROUPS]
        ],
        group_count=len(counts.groups),
        concordance=map(_view, counts.page),
        notes=[*query.notes(), *_about_the_unannotated(query, counts)],
        keys=[
            *(*known.keys(), DOCUMENT, STATUS),
            *(f"{edge}.label" for edge in query.request.pattern.edges),
            *(
                f"{n}.{name}"
                for n in query.nodes
                for name in (*SHOWN_CELLS, *sorted(counts.features))
            ),
        ],
    )


def export(
    query: Query,
    stretches: Stretches,
    known: Documents,
    blobs: BlobStore,
    request: pb.SearchRequest,
) -> pb.SearchResponse:
    rows: Iterable[Sequence[object]]
    if request.export == pb.SEARCH_EXPORT_GROUPS and not query.by:
        raise InputError("Say what to group by, such as X.lemma or decade.")
    # For hits too: it finds the metadata's keys, and whether there are too many.
    counts = count(query, stretches(), slice(0, 0))
    if request.export == pb.SEARCH_EXPORT_GROUPS:
        width = 2 if isinstance(query.by, Feature) else 4
        header = (request.by, "hits", "words", "per_thousand_words")
        groups = ((*each, round(each.per_thousand or 0, 4)) for each in counts.groups)
        rows = (row[:width] for row in (header, *groups))
    elif counts.hits.total() > MAX_ROWS:
        raise InputError(f"There are over {MAX_ROWS:,} hits to export. Narrow the request.")
    else:
        rows = hit_rows(query.run(stretches()), query.nodes, known.keys())
    return pb.SearchResponse(csv_blob=blobs.put_text(csv_lines(rows), transfer=True))


def _view(hit: Hit) -> pb.Hit:
    fields = hit._asdict()
    return pb.Hit(nodes=[pb.HitNode(**node._asdict()) for node in fields.pop("nodes")], **fields)


def _about_the_unannotated(query: Query, counts: Counts) -> list[str]:
    waiting = counts.searched_words[UNANNOTATED] + counts.searched_words[RESERVED]
    if not waiting or query.request.features() <= {"form"}:
        return []
    return [
        f"{waiting:,} of the words that were searched are not annotated yet, which lowers counts "
        "and rates. Annotate the corpus with a model, or ask for "
        "`global { status = corrected|gold|predicted }`."
    ]
