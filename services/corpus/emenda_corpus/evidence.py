"""The corpus service's calls for evaluations and analyses."""

from collections.abc import Iterator
from datetime import UTC
from pathlib import PurePath

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_common.rpc_server import Context
from emenda_common.stubs import evidence_pb2 as pb
from emenda_common.stubs.evidence_pb2_grpc import EvidenceServiceServicer
from emenda_common.stubs.workbench_pb2 import Effort
from emenda_corpus import rechecks
from emenda_corpus.batches import IS_DRAWN
from emenda_corpus.exports import ACCEPTED, IS_ACCEPTED, export
from emenda_corpus.progress import effort_by_round
from emenda_corpus.tables import (
    CORRECTED,
    GOLD,
    IN_ORDER,
    IN_POOL,
    UNANNOTATED,
    BatchRow,
    DrawnRow,
    FileRow,
    RevisionRow,
    SentenceRow,
)
from emenda_corpus.transactions import open_corpus
from emenda_treebank.sentence import Sentence, forms_in


class Evidence(EvidenceServiceServicer):
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs

    def FindGoldOnlyForms(
        self, request: pb.FindGoldOnlyFormsRequest, _: Context
    ) -> pb.FindGoldOnlyFormsResponse:
        texts = select(RevisionRow.conllu).join(SentenceRow, IS_ACCEPTED)
        texts = texts.where(SentenceRow.corpus == request.corpus).execution_options(yield_per=5000)
        with open_corpus(self._database, request.corpus) as session:
            forms = forms_in("".join(session.scalars(texts.where(SentenceRow.status == GOLD))))
            with session.scalars(texts.where(SentenceRow.status.in_(IN_POOL))) as rest:
                for chunk in rest.partitions():
                    if not (forms := forms - forms_in("".join(chunk))):
                        break
        return pb.FindGoldOnlyFormsResponse(forms=sorted(forms))

    def GatherCorrections(
        self, request: pb.GatherCorrectionsRequest, _: Context
    ) -> pb.GatherCorrectionsResponse:
        corpus = request.corpus
        with open_corpus(self._database, corpus) as session:
            blob, _size = export(session, self._blobs, corpus, CORRECTED, transfer=True)
            corrections = _sources(session, corpus)
            corrections.conllu_blob = blob
            if request.HasField("since"):
                since = request.since.ToDatetime(UTC)
                corrections.rechecked.extend(rechecks.since(session, corpus, since))
            return pb.GatherCorrectionsResponse(
                corrections=corrections, batches=_closed_batches(session, corpus)
            )

    def SampleText(self, request: pb.SampleTextRequest, _: Context) -> pb.SampleTextResponse:
        statuses = [UNANNOTATED] if request.unannotated else IN_POOL
        among = (SentenceRow.corpus == request.corpus, SentenceRow.status.in_(statuses))
        with open_corpus(self._database, request.corpus) as session:
            words = session.scalar(select(func.sum(SentenceRow.words)).where(*among)) or 0
            # By a hash of the ID and the text, so that no period in the corpus is followed.
            below = format(min(int(request.words / max(words, 1) * 16**8), 16**8 - 1), "08x")
            texts = list(session.scalars(ACCEPTED.where(*among, SentenceRow.origin < below + "z")))
        if not request.unannotated:
            texts = [Sentence.from_conllu(each).forms_only().to_conllu() for each in texts]
        blob = self._blobs.put_text(texts, transfer=True)
        return pb.SampleTextResponse(conllu_blob=blob, sentences=len(texts))


def _sources(session: Session, corpus: str) -> pb.Corrections:
    files = dict(
        session.execute(select(FileRow.number, FileRow.name).filter_by(corpus=corpus)).all()
    )
    query = select(DrawnRow.batch, SentenceRow.file).select_from(SentenceRow)
    query = query.outerjoin(DrawnRow, IS_DRAWN)
    query = query.where(SentenceRow.corpus == corpus, SentenceRow.status == CORRECTED)
    keys = [
        (batch, 0) if batch else (0, file)
        for batch, file in session.execute(query.order_by(*IN_ORDER))
    ]
    places = {key: place for place, key in enumerate(sorted(set(keys)))}
    return pb.Corrections(
        sources=[
            f"round {batch}" if batch else PurePath(files[file]).name for batch, file in places
        ],
        source_of=[places[key] for key in keys],
    )


def _closed_batches(session: Session, corpus: str) -> Iterator[pb.ClosedBatch]:
    efforts = effort_by_round(session, corpus)
    closed = select(BatchRow).filter_by(corpus=corpus).where(BatchRow.corrected_sentences > 0)
    picked = select(DrawnRow.batch, SentenceRow.sent_id).join(SentenceRow, IS_DRAWN)
    chosen = session.execute(picked.where(DrawnRow.corpus == corpus, DrawnRow.chosen)).all()
    for batch in session.scalars(closed.order_by(BatchRow.number)):
        effort = efforts.get(batch.number, Effort())
        yield pb.ClosedBatch(
            round=batch.number,
            shown_blob=batch.shown or "",
            corrections_blob=batch.corrections or "",
            chosen=[sent_id for number, sent_id in chosen if number == batch.number],
            seconds=effort.seconds,
            timed_sentences=effort.sentences,
        )
