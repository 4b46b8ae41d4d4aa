"""A part of a corpus as columns, which is built, kept and replaced as one."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from sqlalchemy import String, case, cast, func, select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_corpus.chunking import chunks
from emenda_corpus.exports import ACCEPTED, IS_ACCEPTED, prediction_stands, predictions_in
from emenda_corpus.tables import (
    GONE,
    PREDICTED,
    RETIRED,
    UNANNOTATED,
    FileRow,
    RevisionRow,
    SentenceRow,
)
from emenda_treebank.reader import id_prefix
from emenda_treebank.search.columns import Table
from emenda_treebank.search.matching import TABLE_SENTENCES
from emenda_treebank.search.metadata import Opening, opening_at
from emenda_treebank.sentence import compose, split_comments

_FORMAT = 1


class Stamp(NamedTuple):
    segment: int
    digest: str
    """Of the records that the segment is built from, then of the predictions if they matter."""


@dataclass(frozen=True)
class Segment:
    digest: str
    table: Table | None
    """None if all its sentences are excluded or retired."""
    numbers: list[int]
    statuses: list[str]
    openings: list[Opening]

    @cached_property
    def size(self) -> int:
        """About how many bytes of memory it takes."""
        notes = sum(300 + 150 * len(each.values) for each in self.openings)
        table = self.table.numbers.nbytes + 2 * sum(map(len, self.table.texts)) if self.table else 0
        return table + notes + 100 * len(self.numbers)

    def to_bytes(self) -> bytes:
        facts = json.dumps([self.digest, self.numbers, self.statuses, self.openings]).encode()
        table = self.table.to_bytes() if self.table else b""
        return f"{self.digest}\n".encode() + zlib.compress(facts + b"\n" + table, 1)

    @classmethod
    def from_bytes(cls, content: bytes, stamp: Stamp) -> "Segment | None":
        """None if it is out of date or damaged."""
        if not content.startswith(stamp.digest.encode()):
            return None
        try:
            facts, _, table = zlib.decompress(content.partition(b"\n")[2]).partition(b"\n")
        except zlib.error:
            return None
        digest, numbers, statuses, openings = json.loads(facts)
        opened = [Opening(*each) for each in openings]
        return cls(digest, Table.from_bytes(table) if table else None, numbers, statuses, opened)


def stamps_of(session: Session, corpus: str, shards: Sequence[str] | None) -> list[Stamp]:
    """Any replica may have taken a save, so each search compares what is kept with the records.

    Times tell apart two histories that went on from one backup.
    """
    row, unannotated = SentenceRow, SentenceRow.status == UNANNOTATED
    saved = select(cast(RevisionRow.created_at, String)).where(IS_ACCEPTED).scalar_subquery()
    revised = case((row.accepted > 1, cast(row.accepted, String) + saved), else_="")
    state = cast(row.number, String) + row.status + revised
    parts = (
        select(
            (row.place // TABLE_SENTENCES).label("segment"),
            func.count().label("sentences"),
            func.max(row.file).label("file"),
            func.max(case((unannotated, 1), else_=0)).label("open"),
            func.aggregate_strings(case((~unannotated | (row.accepted > 1), state)), "|"),
        )
        .where(row.corpus == corpus)
        .group_by("segment")
        .subquery()
    )
    query = select(parts, FileRow.created_at).join(FileRow, FileRow.number == parts.c.file)
    stamps = []
    for segment, sentences, _, waiting, states, imported in session.execute(
        query.where(FileRow.corpus == corpus)
    ):
        # No database promises the order of an aggregate.
        facts = [_FORMAT, corpus, segment, sentences, imported, *sorted((states or "").split("|"))]
        predictions = _hash(shards) if shards and waiting else "none"
        stamps.append(Stamp(segment, f"{_hash(facts)} {'' if shards is None else predictions}"))
    return sorted(stamps)


def _hash(facts: Iterable[object]) -> str:
    return hashlib.sha256("|".join(map(str, facts)).encode()).hexdigest()


class Builder:
    """Builds segments of one corpus, as one transaction sees it."""

    def __init__(
        self, session: Session, blobs: BlobStore, corpus: str, shards: Sequence[str]
    ) -> None:
        self._session, self._blobs, self._corpus, self._shards = session, blobs, corpus, shards
        self._predictions = lru_cache(2)(lambda shard: dict(predictions_in(blobs, shard)))

    def build(self, stamp: Stamp) -> Segment:
        first, last = stamp.segment * TABLE_SENTENCES, (stamp.segment + 1) * TABLE_SENTENCES - 1
        row = SentenceRow
        query = ACCEPTED.add_columns(row.number, row.sent_id, row.status, row.accepted, row.file)
        query = query.where(row.corpus == self._corpus, row.place.between(first, last))
        rows = self._session.execute(query.where(row.status != RETIRED)).all()
        waiting = {each.sent_id for each in rows if each.status == UNANNOTATED}
        predictions = dict(self._predicted(waiting, first, last)) if waiting else {}
        texts, numbers, statuses, openings = list[str](), [], [], []
        file = self._file_before(first)
        for text, _, number, sent_id, status, accepted, own_file in rows:
            opened = opening_at(len(texts), split_comments(text)[0])
            if own_file != file and not (opened and opened[0].document):
                name = self._session.get_one(FileRow, (self._corpus, own_file)).name
                openings.append(Opening(len(texts), compose(id_prefix(name)), {}))
            file = own_file
            openings += opened
            if status in GONE:
                continue
            predicted = predictions.get(sent_id)
            if predicted and prediction_stands(predicted, text, status, accepted):
                text, status = predicted, PREDICTED
            texts.append(text)
            numbers.append(number)
            statuses.append(status)
        table = Table.of(texts) if texts else None
        return Segment(stamp.digest, table, numbers, statuses, openings)

    def _file_before(self, place: int) -> int | None:
        query = select(SentenceRow.file).filter_by(corpus=self._corpus)
        query = query.where(SentenceRow.place < place).order_by(SentenceRow.place.desc())
        return self._session.scalar(query.limit(1))

    def _predicted(self, wanted: set[str], first: int, last: int) -> Iterator[tuple[str, str]]:
        starts = self._starts
        ends = [*(start for start, _ in starts[1:]), last + 1]
        for (start, shard), end in zip(starts, ends, strict=False):
            if start <= last and end > first:
                found = self._predictions(shard)
                yield from ((sent_id, found[sent_id]) for sent_id in wanted if sent_id in found)

    @cached_property
    def _starts(self) -> list[tuple[int, str]]:
        """Each shard that is not empty, after the place of its first sentence."""
        shards = {_first_id(self._blobs, shard): shard for shard in self._shards}
        query = select(SentenceRow.place, SentenceRow.sent_id).filter_by(corpus=self._corpus)
        return sorted(
            (place, shards[sent_id])
            for some in chunks(filter(None, shards))
            for place, sent_id in self._session.execute(query.where(SentenceRow.sent_id.in_(some)))
        )


@lru_cache(10_000)
def _first_id(blobs: BlobStore, shard: str) -> str | None:
    return next((sent_id for sent_id, _ in predictions_in(blobs, shard)), None)
