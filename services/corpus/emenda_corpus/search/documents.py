"""A corpus's documents, and the tables of metadata that are joined to them."""

import json
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.stubs import search_pb2 as pb
from emenda_common.stubs.corpus_pb2 import Size
from emenda_corpus.search.tables import MetadataRow
from emenda_treebank.raw.cells import as_id
from emenda_treebank.search.dates import period_of
from emenda_treebank.search.metadata import Documents, Metadata, Stretch, date_in


def joined(session: Session, blobs: BlobStore, corpus: str) -> Metadata:
    latest = _latest(session, corpus)
    return _read(blobs, latest.content) if latest else {}


def join(session: Session, blobs: BlobStore, corpus: str, new: Metadata, *, replace: bool) -> None:
    """Make the next version. A new cell takes an old one's place, even if it is empty."""
    merged = {} if replace else dict(joined(session, blobs, corpus))
    for document, values in new.items():
        both = {**merged.get(document, {}), **values}
        merged[document] = {key: value for key, value in both.items() if value}
    content = blobs.put_bytes(json.dumps(merged, ensure_ascii=False).encode())
    latest = _latest(session, corpus)
    if latest is None or latest.content != content:
        number = latest.number + 1 if latest else 1
        session.add(MetadataRow(corpus=corpus, number=number, content=content))


def sizes_of(stretches: Iterable[Stretch]) -> dict[str, Size]:
    """Of each document, in the corpus's order."""
    sentences, words = Counter[str](), Counter[str]()
    for stretch in stretches:
        documents = stretch.documents.cells(slice(None))
        sentences.update(documents)
        for document, length in zip(documents, stretch.words.lengths.tolist(), strict=True):
            words[document] += length
    return {each: Size(sentences=count, words=words[each]) for each, count in sentences.items()}


def listing(sizes: dict[str, Size], known: Documents, page: slice) -> pb.ListDocumentsResponse:
    keys = known.keys()
    dates = {document: date_in(known.values(document)) for document in sizes}
    unread = [f"{each} ({date})" for each, date in dates.items() if date and not period_of(date)]
    return pb.ListDocumentsResponse(
        documents=[
            pb.DocumentMetadata(
                id=document,
                size=sizes[document],
                metadata={key: value for key in keys if (value := known.value(document, key))},
            )
            for document in list(sizes)[page]
        ],
        total=len(sizes),
        keys=keys,
        notes=_some("Dates that cannot be read, or could mean two things", unread),
    )


def report_on(
    new: Metadata, documents: Collection[str], known: Documents
) -> pb.ImportDocumentsResponse:
    ids = set(map(as_id, documents))
    strays = [document for document in new if document not in ids]
    bare = [document for document in documents if not known.values(document)]
    return pb.ImportDocumentsResponse(
        rows=len(new),
        joined=len(new) - len(strays),
        keys=known.keys(),
        notes=_some("Rows kept for documents that the corpus does not have", strays)
        + _some("Documents without metadata", bare),
    )


def _some(what: str, items: list[str]) -> list[str]:
    more = f" and {len(items) - 5:,} more" if len(items) > 5 else ""
    return [f"{what}: {', '.join(items[:5])}{more}."] if items else []


def _latest(session: Session, corpus: str) -> MetadataRow | None:
    versions = select(MetadataRow).filter_by(corpus=corpus).order_by(MetadataRow.number.desc())
    return session.scalar(versions.limit(1))


@lru_cache(4)
def _read(blobs: BlobStore, content: str) -> Metadata:
    return dict(json.loads(blobs.read(content)))
