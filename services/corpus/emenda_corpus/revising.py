"""Brings a revised transcription of an imported file into its corpus."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.errors import NotFound
from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus import batches, readings
from emenda_corpus.arrivals import Arrival, ArrivedFile, digest
from emenda_corpus.pairing import Known, pair
from emenda_corpus.placing import free_id, put_beside
from emenda_corpus.revisions import (
    HandedOut,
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
from emenda_treebank.errors import InputError
from emenda_treebank.preparation.records import undone
from emenda_treebank.provenance import provenance, with_provenance
from emenda_treebank.sentence import MISSING, Sentence
from emenda_treebank.transcription import carried_over, differences, spelling

_LISTED = 500
_Change = Callable[[Sentence], Sentence]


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
        pairs = pair(known, self._file, new)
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

    def _known(self) -> list[Known]:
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
        return [Known(row, Sentence.from_conllu(conllu)) for row, conllu in latest.items()]

    def _compare(self, known: Known, new: Sentence) -> None:
        row, old = known
        new = new.with_attribute("sent_id", row.sent_id)
        alike = [[word.form for word in each.words] for each in (old, new)]
        if (
            spelling(old) == spelling(new)
            and alike[0] == alike[1]
            and provenance(old) == provenance(new)
        ):
            self._report.counts["unchanged"] += 1
            return
        history, earlier = handed_out(self._session, row), revisions_of(self._session, row)
        in_use = Sentence.from_conllu(earlier[row.accepted - 1].conllu)
        retired, worked_on = row.status == RETIRED, bool(history.saves or history.drawn)
        cells = (cell for word in undone(in_use).words for cell in word[2:8])
        bare = not worked_on and all(cell == MISSING for cell in cells)
        same_text = spelling(old) == spelling(new) and (not bare or alike[0] == alike[1])
        mended_alike = not bare and spelling(in_use) == spelling(history.latest) == spelling(new)
        reworded = not (same_text or mended_alike)
        if reworded:
            self._list(
                "redivided" if retired else "changed", row.sent_id, old, new, worked_on or retired
            )
        elif provenance(old) != provenance(new) and not retired:
            self._list("restated", row.sent_id, old, new, queued=False)
        else:
            self._report.counts["unchanged"] += 1
        if not self._request.apply:
            return
        if row.status not in GONE:
            require_changeable(self._session, row)
        annotator = self._request.annotator
        add_revision(self._session, row, new, TRANSCRIPTION, annotator, None, aside=True)
        if retired:
            if reworded:
                self._tell_heirs(row, new)
        elif bare:
            own = replace(new, comments=with_provenance(in_use, new).comments).with_attribute(
                "text", new.text or ""
            )
            accept(
                row, add_revision(self._session, row, own, IMPORTED, annotator, earlier[-1]), own
            )
        elif reworded:
            self._reopen(
                row,
                history,
                earlier,
                lambda version: with_provenance(carried_over(version, old, new), new),
            )
        elif provenance(old) != provenance(new):
            self._restate(row, history, earlier, lambda version: with_provenance(version, new))

    def _reopen(
        self, row: SentenceRow, history: HandedOut, earlier: Sequence[RevisionRow], change: _Change
    ) -> None:
        annotator, session = self._request.annotator, self._session
        sentence = change(Sentence.from_conllu((accepted := earlier[row.accepted - 1]).conllu))
        accept(row, add_revision(session, row, sentence, IMPORTED, annotator, accepted), sentence)
        if history.saves or history.shown:
            add_revision(
                session, row, change(history.latest), DRAFT, annotator, history.last_revision
            )
        if history.drawn and is_blind(row.former_status or row.status, history.drawn.twice):
            history.drawn.readings = 0
            for each in readings.latest_readings(earlier):
                reading = change(Sentence.from_conllu(each.conllu))
                add_revision(session, row, reading, DRAFT, each.annotator, each, aside=True)
        row.status = reopened(row.status)
        row.former_status = row.former_status and reopened(row.former_status)

    def _restate(
        self, row: SentenceRow, history: HandedOut, earlier: Sequence[RevisionRow], change: _Change
    ) -> None:
        """The words are the same, so each version stays what it was, and whose it was."""
        accepted = earlier[row.accepted - 1]
        for each in dict.fromkeys(
            [accepted, history.last_revision, *readings.latest_readings(earlier)]
        ):
            sentence, kept = (
                change(Sentence.from_conllu(each.conllu)),
                {"aside": each.aside, "pinned": each.pinned},
            )
            copy = add_revision(
                self._session, row, sentence, each.kind, each.annotator, each, **kept
            )
            if each is accepted:
                accept(row, copy, sentence)
        if history.drawn and history.shown:
            history.drawn.shown = change(history.shown[0]).to_conllu()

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
        wanted = arrival.sent_id if self._file.all_have_ids else f"{anchor.sent_id}+"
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

    def _miss(self, known: Known) -> None:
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
