"""Keeps the segments that searches need: the latest in memory, and all in the object store."""

import io
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.errors import Unavailable
from emenda_corpus.search.segments import Builder, Segment, Stamp, stamps_of
from emenda_treebank.search.columns import Column, Words
from emenda_treebank.search.metadata import Documents, Stretch

MAX_BYTES = 256 << 20
"""Over all corpora. A larger corpus is searched all the same, from the store."""


class Index:
    def __init__(self, blobs: BlobStore, max_bytes: int = MAX_BYTES) -> None:
        self._blobs, self._room = blobs, max_bytes
        self._kept: OrderedDict[str, Segment] = OrderedDict()
        self._lock = threading.Lock()

    def stretches(
        self, session: Session, corpus: str, known: Documents, shards: Sequence[str] | None = None
    ) -> Iterator[tuple[Stretch, list[int]]]:
        """The corpus in its order, with its sentences' numbers.

        Without `shards`, predictions do not matter, and a segment serves whichever it has.
        """
        builder = Builder(session, self._blobs, corpus, shards or ())
        for stamp in stamps_of(session, corpus, shards):
            key = f"caches/search/{corpus}/{stamp.segment}"
            segment = self._kept.get(key)
            if segment is None or not segment.digest.startswith(stamp.digest):
                segment = self._fetch(key, stamp) or self._store(key, builder.build(stamp))
            self._keep(key, segment)
            documents = known.follow(segment.openings, len(segment.numbers))
            if segment.table:
                statuses = Column.of(segment.statuses)
                yield Stretch(Words(segment.table), statuses, documents, known), segment.numbers

    def _fetch(self, key: str, stamp: Stamp) -> Segment | None:
        with suppress(Unavailable):
            if file := self._blobs.objects.open(key):
                with file:
                    return Segment.from_bytes(file.read(), stamp)
        return None

    def _store(self, key: str, segment: Segment) -> Segment:
        with suppress(Unavailable):  # a full disk need not stop a search
            self._blobs.objects.write(key, io.BytesIO(segment.to_bytes()))
        return segment

    def _keep(self, key: str, segment: Segment) -> None:
        with self._lock:
            if old := self._kept.pop(key, None):
                self._room += old.size
            self._kept[key] = segment
            self._room -= segment.size
            while self._room < 0:
                self._room += self._kept.popitem(last=False)[1].size
