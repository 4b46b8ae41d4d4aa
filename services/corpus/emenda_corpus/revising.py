"""Brings a revised transcription of an imported file into its corpus."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import PurePath
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.errors import NotFound
from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus import batches, readings
from emenda_corpus.arrivals import Arrival, ArrivedFile, digest
from emenda_corpus.placing import free_id, put_beside
from emenda_corpus.revisions import (
    accept,
    add_revision,
    find_sentence,
    handed_out,
    is_blind,
    reopened,
    revisions_of,
)
from emenda_corpus.saving import require_changeable
from emenda_corpus.tables import (
    DRAFT,
    EXCLUDED,
    GONE,
    IMPORTED,
    IN_ORDER,
    RETIRED,
    TRANSCRIPTION,
    UNANNOTATED,
    FileRow,
    FlagRow,
    NoteRow,
    RevisionRow,
    SentenceRow,
)
from emenda_treebank.alignment import matches
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import Sentence
from emenda_treebank.transcription import carried_over, differences, spelling

_LISTED = 500
_ALIKE = 0.6
_LOOKED_AHEAD = 20


class _Known(NamedTuple):
    row: SentenceRow
    transcribed: Sentence
    """As its file last had it."""

    @property
    def made_here(self) -> bool:
        """By a split or a merge. A file has it only if that was exported, or divided alike."""
        return not self.row.written_id


class Revising:
    """One revised file, inside the caller's transaction, which writes only if it is applied."""

    def __init__(
        self, session: Session, request: pb.ReviseTranscriptionRequest, file: ArrivedFile
    ) -> None:
        self._session = session
        self._request = request
        self._file = file
        self._report = pb.ReviseTranscriptionResponse()

    def run(self) -> pb.ReviseTranscriptionResponse:
        known = self._known()
        new = [Sentence.from_conllu(self._file.conllu(each)) for each in self._file.sentences]
        pairs = self._by_id(known) if self._file.has_ids else _by_text(known, new)
        if not pairs:
            raise InputError(f"{self._file.name} has no sentence of the file that it is to revise.")
        anchor, ahead = known[pairs[min(pairs)]].row, True
        for place, (arrival, sentence) in enumerate(zip(self._file.sentences, new, strict=True)):
            if place in pairs:
                self._compare(known[pairs[place]], sentence)
                anchor, ahead = self._last_heir(known[pairs[place]].row), False
            elif added := self._add(arrival, sentence, anchor, before=ahead):
                anchor, ahead = added, False
        for place in sorted(set(range(len(known))) - set(pairs.values())):
            self._miss(known[place])
        return self._report

    def _known(self) -> list[_Known]:
        corpus, name = self._request.corpus, self._request.revises or PurePath(self._file.name).name
        try:
            named = batches.files_named(self._session, corpus, name)
        except NotFound as error:
            raise NotFound(f"{error} Say which file {self._file.name} revises.") from None
        families = {each.continues or each.number for each in named}
        if len(families) > 1:
            raise InputError(f"Several files named {name!r} were imported: give its whole path.")
        files = select(FileRow.number).where(
            FileRow.corpus == corpus, FileRow.number.in_(families) | FileRow.continues.in_(families)
        )
        query = (
            select(SentenceRow, RevisionRow.conllu)
            .join(RevisionRow)
            .where(
                SentenceRow.corpus == corpus,
                SentenceRow.file.in_(files),
                (RevisionRow.number == 1) | (RevisionRow.kind == TRANSCRIPTION),
            )
        )
        latest = dict(
            self._session.execute(query.order_by(*IN_ORDER, RevisionRow.number)).tuples().all()
        )
        return [_Known(row, Sentence.from_conllu(conllu)) for row, conllu in latest.items()]

    def _by_id(self, known: Sequence[_Known]) -> dict[int, int]:
        places = {each.row.sent_id: place for place, each in enumerate(known)}
        places |= {each.row.written_id: place for place, each in enumerate(known)}
        found = {places.get(each.written_id): n for n, each in enumerate(self._file.sentences)}
        return {new: old for old, new in found.items() if old is not None}

    def _compare(self, known: _Known, new: Sentence) -> None:
        row, old = known
        if spelling(old) == spelling(new):
            self._report.counts["unchanged"] += 1
            return
        history = handed_out(self._session, row)
        retired, worked_on = row.status == RETIRED, bool(history.saves or history.drawn)
        annotator, session = self._request.annotator, self._session
        earlier = revisions_of(session, row)
        in_use = Sentence.from_conllu(earlier[row.accepted - 1].conllu)
        if mended_alike := spelling(in_use) == spelling(history.latest) == spelling(new):
            self._report.counts["unchanged"] += 1
        else:
            self._list(
                "redivided" if retired else "changed", row.sent_id, old, new, worked_on or retired
            )
        if not self._request.apply:
            return
        if row.status not in GONE:
            require_changeable(self._session, row)
        new = new.with_attribute("sent_id", row.sent_id)
        add_revision(session, row, new, TRANSCRIPTION, annotator, None, aside=True)
        if mended_alike:
            return
        if retired:
            self._tell_heirs(row, new)
            return

        def carried(revision: RevisionRow) -> Sentence:
            return carried_over(Sentence.from_conllu(revision.conllu), old, new)

        sentence = carried(accepted := earlier[row.accepted - 1])
        imported = add_revision(session, row, sentence, IMPORTED, annotator, accepted)
        accept(row, imported, sentence)
        if history.saves or history.shown:
            draft = carried_over(history.latest, old, new)
            add_revision(session, row, draft, DRAFT, annotator, history.last_revision)
        if history.drawn and is_blind(row.former_status or row.status, history.drawn.twice):
            history.drawn.readings = 0
            for each in readings.latest_readings(earlier):
                add_revision(session, row, carried(each), DRAFT, each.annotator, each, aside=True)
        row.status = reopened(row.status)
        row.former_status = row.former_status and reopened(row.former_status)

    def _tell_heirs(self, row: SentenceRow, new: Sentence) -> None:
        text = f"The transcription of {row.sent_id}, which this comes from, now reads: {new.text}"
        for heir in self._heirs(row):
            key = {"corpus": heir.corpus, "sentence": heir.number}
            self._session.merge(FlagRow(**key))
            self._session.merge(
                NoteRow(**key, key=digest(text), author=self._request.annotator, text=text)
            )

    def _heirs(self, row: SentenceRow) -> Iterator[SentenceRow]:
        if row.status != RETIRED:
            yield row
        for sent_id in (row.successors or "").splitlines():
            if heir := find_sentence(self._session, row.corpus, sent_id):
                yield from self._heirs(heir)

    def _last_heir(self, row: SentenceRow) -> SentenceRow:
        return list(self._heirs(row))[-1]

    def _add(
        self, arrival: Arrival, sentence: Sentence, anchor: SentenceRow, *, before: bool
    ) -> SentenceRow | None:
        wanted = arrival.sent_id if self._file.has_ids else f"{anchor.sent_id}+"
        sent_id = free_id(self._session, anchor.corpus, wanted)
        self._list("added", sent_id, None, sentence, queued=False)
        if not self._request.apply:
            return None
        return put_beside(
            self._session,
            anchor,
            sentence.with_attribute("sent_id", sent_id),
            UNANNOTATED,
            self._request.annotator,
            written_id=arrival.written_id,
            before=before,
        )

    def _miss(self, known: _Known) -> None:
        if known.row.status in GONE or known.made_here:
            return
        self._list("missing", known.row.sent_id, known.transcribed, None, queued=False)
        if self._request.apply and self._request.exclude_missing:
            require_changeable(self._session, known.row)
            known.row.former_status, known.row.status = known.row.status, EXCLUDED

    def _list(
        self, kind: str, sent_id: str, old: Sentence | None, new: Sentence | None, queued: bool
    ) -> None:
        self._report.counts[kind] += 1
        if len(self._report.differences) < _LISTED:
            whole = [((old and old.text) or "", (new and new.text) or "")]
            stretches = differences(old, new) if old and new else whole
            listed = self._report.differences.add(kind=kind, sent_id=sent_id, queued=queued)
            listed.stretches.extend(pb.Stretch(old=was, new=now) for was, now in stretches)


def _by_text(known: Sequence[_Known], new: Sequence[Sentence]) -> dict[int, int]:
    """Of a sentence that was split or merged, the file has either it or its successors."""
    texts = [each.characters for each in new]
    present = set(texts)
    places = [
        place
        for place, each in enumerate(known)
        if not each.made_here or each.transcribed.characters in present
    ]
    pairs = _aligned([known[place].transcribed.characters for place in places], texts)
    return {new_place: places[old] for new_place, old in pairs.items()}


def _aligned(old_texts: Sequence[str], new_texts: Sequence[str]) -> dict[int, int]:
    """Equal sentences in their order and, between them, those that are much alike."""
    same = matches(old_texts, new_texts)
    pairs, taken, start = {}, set(same.values()), 0
    for place, text in enumerate(new_texts):
        if place not in same:
            likeness = {}
            for old in range(start, min(start + _LOOKED_AHEAD, len(old_texts))):
                if old in taken:
                    break
                likeness[old] = SequenceMatcher(None, old_texts[old], text, autojunk=False).ratio()
            if max(likeness.values(), default=0) < _ALIKE:
                continue
            same[place] = max(likeness, key=likeness.__getitem__)
        pairs[place], start = same[place], same[place] + 1
    return pairs
