"""Places the sentences of a file in a corpus, without overwriting or doubling any."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any

from sqlalchemy import exists, insert, select
from sqlalchemy.orm import Session, aliased

from emenda_common.stubs import corpus_pb2 as pb
from emenda_common.tables import now
from emenda_corpus.arrivals import Arrival, ArrivedFile
from emenda_corpus.chunking import chunks
from emenda_corpus.mending import with_dropped_parts
from emenda_corpus.placing import next_number
from emenda_corpus.revisions import add_revision, handed_out
from emenda_corpus.tables import (
    DONE,
    GOLD,
    IMPORTED,
    IN_GOLD,
    IN_POOL,
    UNANNOTATED,
    DrawnRow,
    FileRow,
    RevisionRow,
    SentenceRow,
)
from emenda_corpus.twins import Stored, Twins
from emenda_treebank.errors import Notes
from emenda_treebank.preparation.records import replaced, without_records
from emenda_treebank.reader import id_prefix
from emenda_treebank.sentence import Sentence

_PREVIEWED = 20


class Import:
    """One import, of any number of files, inside the caller's transaction."""

    def __init__(
        self, session: Session, corpus: str, status: str, annotator: str, notes: Notes
    ) -> None:
        self._session = session
        self._corpus = corpus
        self._status = status
        self._annotator = annotator
        self._notes = notes
        self._twins = Twins(session, corpus)
        self.report = pb.ImportSentencesResponse(added=pb.Size())

    def add(self, file: ArrivedFile) -> None:
        holders = {
            row.sent_id: row
            for row in self._twins.stored(SentenceRow.sent_id, (s.sent_id for s in file.sentences))
        }
        twins = self._twins.find(file, holders, self._status)
        if file.digest and self._status == UNANNOTATED and (why := self._why_not(file, twins)):
            self._notes.add(file.name, 1, why)
            self.report.skipped += len(file.sentences)
            return
        new = []
        for index, arrival in enumerate(file.sentences):
            if index in twins:
                self._meet(file, arrival, twins[index])
            else:
                new.append(arrival)
        if new:
            continues = next((self._twins.family(twin.file) for twin in twins.values()), None)
            number = next_number(self._session, FileRow, self._corpus)
            facts = {"name": file.name, "digest": file.digest, "splitter": file.splitter}
            self._session.add(
                FileRow(corpus=self._corpus, number=number, continues=continues, **facts)
            )
            self._session.flush()
            self._insert(file, number, new, self._free_ids(file, new, set(holders)))

    def _why_not(self, raw: ArrivedFile, twins: Mapping[int, Stored]) -> str | None:
        """Raw text that was mended, or is split otherwise now, would stand in the corpus twice."""
        copies = select(FileRow.name).filter_by(corpus=self._corpus, digest=raw.digest)
        if earlier := self._session.scalar(copies.limit(1)):
            return (
                f"imported before, as {earlier}: left out. To split it anew, revise it and exclude "
                "the missing sentences"
            )
        if twins and self._twins.lacks_some(twins):
            return (
                "differs from an earlier file of this name: left out. Revise that, or rename this"
            )
        return None

    def _meet(self, file: ArrivedFile, arrival: Arrival, stored: Stored) -> None:
        """A sentence that is there takes the file's annotation only if nobody has worked on it."""
        note = partial(self._notes.add, file.name, arrival.line)
        if self._status == UNANNOTATED or stored.status != UNANNOTATED:
            note(f"already in the corpus as {stored.status}: left as it is")
            self.report.skipped += 1
            return
        row = self._session.get_one(SentenceRow, (self._corpus, stored.number))
        history = handed_out(self._session, row)
        drawn = self._session.get(DrawnRow, (self._corpus, stored.number))
        begun = history.saves or (drawn and drawn.readings)
        if begun or (drawn and self._status == GOLD):
            why = "has a draft" if begun else "is drawn in a batch, so it cannot be gold"
            note(f"the sentence {why}: left as it is")
            self.report.skipped += 1
            return
        sentence = _with_id(Sentence.from_conllu(file.conllu(arrival)), row.sent_id)
        mended = with_dropped_parts(sentence, history, note)
        # The stored MISC must not say that a rule set this file's annotation.
        sentence = mended if any(map(replaced, sentence.words)) else without_records(mended)
        add_revision(self._session, row, sentence, DONE, self._annotator, history.last_revision)
        row.status = self._status
        self.report.annotated += 1

    def _free_ids(self, file: ArrivedFile, new: list[Arrival], taken: set[str]) -> dict[int, str]:
        """Another ID for each new sentence whose own is taken, by its index in `new`."""
        waiting = []
        for index, arrival in enumerate(new):
            if arrival.sent_id in taken:
                waiting.append(index)
                note = "another sentence has this sent_id: added the file's name to it"
                self._notes.add(file.name, arrival.line, note)
            taken.add(arrival.sent_id)
        renamed: dict[int, str] = {}
        tries: Counter[str] = Counter()
        prefix = id_prefix(file.name)
        while waiting:
            for index in waiting:
                stem = f"{new[index].sent_id}-{prefix}"
                tries[stem] += 1
                renamed[index] = stem if tries[stem] == 1 else f"{stem}-{tries[stem]}"
            wanted = [renamed[index] for index in waiting]
            taken.update(row.sent_id for row in self._twins.stored(SentenceRow.sent_id, wanted))
            waiting = [index for index in waiting if renamed[index] in taken]
            taken.update(wanted)
        return renamed

    def _insert(
        self, file: ArrivedFile, file_number: int, new: list[Arrival], renamed: dict[int, str]
    ) -> None:
        numbers = count(next_number(self._session, SentenceRow, self._corpus))
        first_revision = {
            "corpus": self._corpus,
            "number": 1,
            "kind": IMPORTED if self._status == UNANNOTATED else DONE,
            "annotator": self._annotator,
            "created_at": now(),
        }
        for chunk in chunks(enumerate(new)):
            sentences: list[dict[str, Any]] = []
            revisions = []
            for (index, arrival), number in zip(chunk, numbers, strict=False):
                conllu = file.conllu(arrival)
                if index in renamed:
                    conllu = _with_id(Sentence.from_conllu(conllu), renamed[index]).to_conllu()
                revisions.append(first_revision | {"sentence": number, "conllu": conllu})
                sentences.append(
                    {
                        "corpus": self._corpus,
                        "number": number,
                        "place": number,
                        "file": file_number,
                        "sent_id": renamed.get(index, arrival.sent_id),
                        "written_id": arrival.written_id,
                        "fingerprint": arrival.fingerprint,
                        "origin": arrival.origin,
                        "status": self._status,
                        "words": arrival.words,
                        "length": arrival.length,
                        "accepted": 1,
                    }
                )
            self._session.connection().execute(insert(SentenceRow), sentences)
            self._session.connection().execute(insert(RevisionRow), revisions)
        self.report.added.sentences += len(new)
        self.report.added.words += sum(arrival.words for arrival in new)


def preview(files: Sequence[ArrivedFile], notes: Notes) -> pb.ImportSentencesResponse:
    held = [(file, each) for file in files for each in file.sentences]
    return pb.ImportSentencesResponse(
        added=pb.Size(sentences=len(held), words=sum(each.words for _, each in held)),
        preview=[file.conllu(each) for file, each in held[:_PREVIEWED]],
        notes=notes.messages(),
    )


def gold_overlap(session: Session, corpus: str) -> list[str]:
    """A note if gold's text also stands outside gold, where it can be trained on."""
    other = aliased(SentenceRow)
    elsewhere = exists().where(
        other.corpus == corpus,
        other.fingerprint == SentenceRow.fingerprint,
        other.status.in_(IN_POOL),
    )
    found = session.scalars(
        select(elsewhere)
        .select_from(SentenceRow)
        .where(SentenceRow.corpus == corpus, SentenceRow.status.in_(IN_GOLD))
    ).all()
    if not any(found):
        return []
    return [
        f"{sum(found):,} of the {len(found):,} gold sentences have the same text as a sentence "
        "outside gold. Training on that one flatters the scores."
    ]


def _with_id(sentence: Sentence, sent_id: str) -> Sentence:
    return sentence if sentence.sent_id == sent_id else sentence.with_attribute("sent_id", sent_id)
