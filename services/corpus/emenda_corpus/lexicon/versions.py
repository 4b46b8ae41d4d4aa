"""The lexicon's versions. Each is stored whole, with a record of who changed what."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from google.protobuf.json_format import ParseDict
from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.errors import NotFound
from emenda_common.messages import to_plain, to_timestamp
from emenda_common.stubs import lexicon_pb2 as pb
from emenda_corpus.corpora import current_lexicon, find_corpus
from emenda_corpus.tables import LexiconRow
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.lexicon_changes import Change, differences
from emenda_treebank.sentence import MISSING

_RECORDED_CHANGES = 20


def find_version(session: Session, corpus: str, number: int = 0) -> LexiconRow | None:
    """By default the latest, if there is any."""
    find_corpus(session, corpus)
    if not number:
        return current_lexicon(session, corpus)
    if (row := session.get(LexiconRow, (corpus, number))) is None:
        raise NotFound(f"The lexicon of {corpus} has no version {number}.")
    return row


def entry_message(entry: Entry) -> pb.LexiconEntry:
    tag = "" if entry.upos == MISSING else entry.upos
    return pb.LexiconEntry(form=entry.form, lemma=entry.lemma, tag=tag, gloss=entry.gloss)


def history(session: Session, corpus: str, page: slice) -> list[pb.LexiconVersion]:
    query = select(LexiconRow).filter_by(corpus=corpus).order_by(LexiconRow.number.desc())
    return [
        ParseDict(
            row.record or {},
            pb.LexiconVersion(
                number=row.number, entries=row.entries, created_at=to_timestamp(row.created_at)
            ),
        )
        for row in session.scalars(query.slice(page.start, page.stop))
    ]


class Versions:
    """Keeps the lexicons that were last used in memory."""

    def __init__(self, blobs: BlobStore) -> None:
        self._blobs = blobs
        self._saved: tuple[str, Lexicon] = ("", Lexicon())
        self.load = lru_cache(3)(self._load)

    def lexicon_of(self, row: LexiconRow | None) -> Lexicon:
        return self.load(row.content) if row else Lexicon()

    def latest(self, session: Session, corpus: str) -> Lexicon:
        return self.lexicon_of(find_version(session, corpus))

    def save(
        self, session: Session, corpus: str, lexicon: Lexicon, author: str, action: str
    ) -> pb.LexiconOutcome:
        """Make the next version, unless it would be the same. The caller holds the lock."""
        current = find_version(session, corpus)
        number, before = current.number if current else 0, self.lexicon_of(current)
        if list(before) == list(lexicon):
            return pb.LexiconOutcome(version=number, entries=len(lexicon))
        changes = differences(before, lexicon)
        counts = _counts(changes)
        listed = [
            {
                side: entry and to_plain(entry_message(entry))
                for side, entry in each._asdict().items()
            }
            for each in changes[:_RECORDED_CHANGES]
        ]
        row = LexiconRow(
            corpus=corpus,
            number=number + 1,
            content=self._blobs.put_bytes(lexicon.packed()),
            entries=len(lexicon),
            record={"author": author, "action": action, "changes": listed, **counts},
        )
        session.add(row)
        self._saved = row.content, lexicon
        return ParseDict(counts, pb.LexiconOutcome(version=row.number, entries=row.entries))

    def _load(self, blob: str) -> Lexicon:
        saved, lexicon = self._saved
        return lexicon if blob == saved else Lexicon.from_bytes(self._blobs.read(blob))


def _counts(changes: Sequence[Change]) -> dict[str, int]:
    return dict(
        Counter("changed" if old and new else "added" if new else "removed" for old, new in changes)
    )
