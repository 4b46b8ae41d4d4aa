"""What every part of the controller works with."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.corpus_settings import CorpusSettings
from emenda_common.database import Database
from emenda_common.messages import to_plain
from emenda_common.rpc_client import LONG_DEADLINE, Services
from emenda_common.stubs import inference_pb2
from emenda_common.stubs.corpus_pb2 import GetSetupRequest
from emenda_common.stubs.sampling_pb2 import DrawRequest, DrawResponse, Plan
from emenda_controller.tables import LOCK


@dataclass(frozen=True)
class Setup:
    settings: CorpusSettings
    lexicon_blob: str


@dataclass(frozen=True)
class Surroundings:
    database: Database
    blobs: BlobStore
    services: Services

    def read(self) -> AbstractContextManager[Session]:
        return self.database.read()

    def write(self) -> AbstractContextManager[Session]:
        return self.database.write(LOCK)

    def setup(self, corpus: str) -> Setup:
        """Raises `NotFound` if there is no such corpus."""
        reply = self.services.corpus.GetSetup(GetSetupRequest(corpus=corpus))
        return Setup(CorpusSettings.model_validate(to_plain(reply.settings)), reply.lexicon_blob)

    def draw(self, pool_blob: str, plan: Plan) -> DrawResponse:
        request = DrawRequest(pool_blob=pool_blob, plan=plan)
        return self.services.sampling.Draw(request, timeout=LONG_DEADLINE)

    def preannotate(
        self, transfer: str, model_blob: str, setup: Setup
    ) -> inference_pb2.AnnotateResponse:
        keep = setup.settings.keep_annotation
        request = inference_pb2.AnnotateRequest(
            conllu_blob=transfer,
            model_blob=model_blob,
            lexicon_blob=setup.lexicon_blob,
            given=inference_pb2.GIVEN_KEPT if keep else inference_pb2.GIVEN_REPLACED,
            with_confidence=True,
        )
        with self.blobs.using(transfer):
            return self.services.inference.Annotate(request, timeout=LONG_DEADLINE)
