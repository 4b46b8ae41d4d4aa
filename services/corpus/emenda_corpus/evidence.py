"""The corpus service's calls for evaluations and analyses."""

import re

from sqlalchemy import select

from emenda_common.blobs import BlobStore
from emenda_common.database import Database
from emenda_common.rpc_server import Context
from emenda_common.stubs import evidence_pb2 as pb
from emenda_common.stubs.evidence_pb2_grpc import EvidenceServiceServicer
from emenda_corpus.corpora import find_corpus
from emenda_corpus.exports import IS_ACCEPTED
from emenda_corpus.tables import GOLD, IN_POOL, RevisionRow, SentenceRow
from emenda_treebank.sentence import fold

_FORM = re.compile(r"^\d+\t([^\t]*)", re.MULTILINE)


class Evidence(EvidenceServiceServicer):
    def __init__(self, database: Database, blobs: BlobStore) -> None:
        self._database = database
        self._blobs = blobs

    def FindGoldOnlyForms(
        self, request: pb.FindGoldOnlyFormsRequest, _: Context
    ) -> pb.FindGoldOnlyFormsResponse:
        texts = select(RevisionRow.conllu).join(SentenceRow, IS_ACCEPTED)
        texts = texts.where(SentenceRow.corpus == request.corpus).execution_options(yield_per=5000)
        with self._database.read() as session:
            find_corpus(session, request.corpus)
            forms = _forms("".join(session.scalars(texts.where(SentenceRow.status == GOLD))))
            with session.scalars(texts.where(SentenceRow.status.in_(IN_POOL))) as rest:
                for chunk in rest.partitions():
                    if not (forms := forms - _forms("".join(chunk))):
                        break
        return pb.FindGoldOnlyFormsResponse(forms=sorted(forms))


def _forms(conllu: str) -> set[str]:
    return set(map(fold, set(_FORM.findall(conllu))))
