"""Recognises the sentences of a file that the corpus has already.

The same text is not enough, because formulas recur, and neither is the same ID, because many files
count from 1. A sentence is a twin only where its file as a whole repeats an earlier one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from emenda_corpus.arrivals import ArrivedFile
from emenda_corpus.chunking import chunks
from emenda_corpus.tables import EXCLUDED, GOLD, IN_GOLD, UNANNOTATED, FileRow, SentenceRow

_GOLD_AND_POOL = {GOLD, UNANNOTATED}


class Stored(NamedTuple):
    number: int
    file: int
    sent_id: str
    fingerprint: str
    origin: str
    status: str


class Twins:
    def __init__(self, session: Session, corpus: str) -> None:
        self._session = session
        self._corpus = corpus

    def stored(self, column: InstrumentedAttribute[str], values: Iterable[str]) -> Iterator[Stored]:
        query = select(*(getattr(SentenceRow, name) for name in Stored._fields))
        for chunk in chunks(values):
            rows = query.where(SentenceRow.corpus == self._corpus, column.in_(chunk))
            yield from map(Stored._make, self._session.execute(rows))

    def find(
        self, file: ArrivedFile, holders: Mapping[str, Stored], status: str
    ) -> dict[int, Stored]:
        """By index in the file. `holders` are the stored sentences with one of the file's IDs."""
        return self._by_id(file, holders, status) if file.has_ids else self._by_order(file, status)

    def family(self, file: int) -> int:
        """The first version of a file, which its later versions have added to."""
        return self._file(file).continues or file

    def _file(self, number: int) -> FileRow:
        return self._session.get_one(FileRow, (self._corpus, number))

    def _is_namesake(self, number: int, file: ArrivedFile) -> bool:
        return PurePath(self._file(number).name).name == PurePath(file.name).name

    def lacks_some(self, twins: Mapping[int, Stored]) -> bool:
        """Whether the earlier file has sentences that this version of it has not."""
        family = self.family(next(iter(twins.values())).file)
        theirs = select(func.count()).where(
            SentenceRow.corpus == self._corpus, SentenceRow.file.in_(self._versions(family))
        )
        theirs = theirs.where(SentenceRow.written_id != "", SentenceRow.status != EXCLUDED)
        return (self._session.scalar(theirs) or 0) > len(twins)

    def _versions(self, family: int) -> list[int]:
        later = select(FileRow.number).filter_by(corpus=self._corpus, continues=family)
        return [family, *self._session.scalars(later)]

    def _by_id(
        self, file: ArrivedFile, holders: Mapping[str, Stored], status: str
    ) -> dict[int, Stored]:
        """An earlier file is repeated if most of the IDs that the two share have the same text.

        Gold is a sample from many files, so between it and the pool, ID and text are enough.
        """
        by_origin = defaultdict(list)
        for row in self.stored(SentenceRow.origin, (each.origin for each in file.sentences)):
            by_origin[row.origin].append(row)
        candidates: dict[int, list[Stored]] = {}
        for index, arrival in enumerate(file.sentences if by_origin or holders else ()):
            alike = set(by_origin.get(arrival.origin, ()))
            holder = holders.get(arrival.written_id)
            if holder and holder.fingerprint == arrival.fingerprint:
                alike.add(holder)
            if alike:
                candidates[index] = sorted(alike)
        same = Counter(row.file for rows in candidates.values() for row in rows)
        written = {arrival.written_id for arrival in file.sentences} if same else set()
        agreement = {}
        for number, count in same.items():
            share = min(count / self._shared_ids(number, written), 1)
            if share > 0.5 or (share == 0.5 and self._is_namesake(number, file)):
                agreement[number] = share
        twins: dict[int, Stored] = {}
        claimed: set[int] = set()
        for index, rows in candidates.items():
            likely = (
                r for r in rows if r.file in agreement or {r.status, status} == _GOLD_AND_POOL
            )
            if free := [row for row in likely if row.number not in claimed]:
                twins[index] = max(free, key=lambda row: agreement.get(row.file, 0))
                claimed.add(twins[index].number)
        return twins

    def _shared_ids(self, file: int, written: set[str]) -> int:
        ids = select(SentenceRow.written_id, SentenceRow.sent_id)
        rows = self._session.execute(ids.filter_by(corpus=self._corpus, file=file))
        return sum(not written.isdisjoint(row) for row in rows)

    def _by_order(self, file: ArrivedFile, status: str) -> dict[int, Stored]:
        """Without IDs, an earlier file is repeated if most sentences have the same neighbour.

        Gold is a sample, in any order, so it takes any unannotated sentence with its text.
        """
        texts = [arrival.fingerprint for arrival in file.sentences]
        alike = list(self.stored(SentenceRow.fingerprint, dict.fromkeys(texts)))
        families = {number: self.family(number) for number in {row.file for row in alike}}
        # Raw files are documents, and two deeds may share all but a line.
        related = {e for e in families.values() if not file.digest or self._is_namesake(e, file)}
        repeats = _shares_half if file.digest else _repeats
        repeated = {each for each in related if repeats(texts, self._texts(each))}
        free = defaultdict(list)
        # Each list is used from its end: a repeated file's sentences first, in their order.
        for row in sorted(alike, key=lambda row: (families[row.file] in repeated, -row.number)):
            may_be_gold = status == GOLD and row.status in (UNANNOTATED, *IN_GOLD)
            if families[row.file] in repeated or may_be_gold:
                free[row.fingerprint].append(row)
        if status == GOLD:
            for rows in free.values():
                rows.sort(key=lambda row: row.status != UNANNOTATED)
        twins = {index: free[text].pop() for index, text in enumerate(texts) if free.get(text)}
        # A sentence that was respelt since is known by the place and the text that it came with.
        rest = {each.origin: n for n, each in enumerate(file.sentences) if n not in twins}
        for row in self.stored(SentenceRow.origin, rest if repeated else ()):
            if self.family(row.file) in repeated:
                twins[rest[row.origin]] = row
        return twins

    def _texts(self, family: int) -> Sequence[str]:
        files = self._versions(family)
        query = select(SentenceRow.number, SentenceRow.fingerprint).filter_by(corpus=self._corpus)
        rows = self._session.execute(query.where(SentenceRow.file.in_(files)))
        return [text for _, text in sorted(rows.all())]


def _shares_half(new: Sequence[str], old: Sequence[str]) -> bool:
    return 2 * (Counter(new) & Counter(old)).total() >= min(len(new), len(old))


def _repeats(new: Sequence[str], old: Sequence[str]) -> bool:
    if Counter(new) == Counter(old):
        return True
    shared = (Counter(pairwise(new)) & Counter(pairwise(old))).total()
    return shared > max(1, (min(len(new), len(old)) - 1) / 2)
