"""Sets sentences aside as gold, and keeps gold out of a treebank from elsewhere."""

import tempfile
from collections.abc import Iterator, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.stubs import corpus_pb2 as pb
from emenda_corpus import arrivals, batches
from emenda_corpus.revisions import add_revision
from emenda_corpus.tables import CORRECTED, IN_GOLD, PREDICTED, RESERVED, SentenceRow
from emenda_treebank.errors import InputError, Notes
from emenda_treebank.sentence import Sentence


def reserve(
    session: Session, request: pb.ReserveGoldRequest, predicted: Sequence[Sentence]
) -> None:
    batches.require_undrawn(session, request.corpus, request.sentences)
    by_id = {each.sent_id: each for each in predicted}
    for number in request.sentences:
        row = session.get_one(SentenceRow, (request.corpus, number))
        row.status = RESERVED
        if sentence := by_id.get(row.sent_id):
            add_revision(session, row, sentence, PREDICTED, request.model, None)


def fingerprints(session: Session, corpus: str) -> set[str]:
    query = select(SentenceRow.fingerprint).filter_by(corpus=corpus)
    return set(session.scalars(query.where(SentenceRow.status.in_(IN_GOLD))))


def without_gold(
    blobs: BlobStore, files: Sequence[pb.Upload], gold: set[str], notes: Notes
) -> Iterator[str]:
    kept = 0
    for upload in files:
        with tempfile.TemporaryFile() as spool, blobs.open(upload.content_blob) as file:
            arrived = arrivals.read_file(file, upload.name, CORRECTED, spool, notes)
            for each in arrived.sentences:
                if each.fingerprint in gold:
                    notes.add(upload.name, each.line, "has the text of a gold sentence: left out")
                else:
                    kept += 1
                    yield arrived.conllu(each)
    if not kept:
        raise InputError("The treebank has no sentence to train on.")
