"""The evaluation service's calls."""

import hashlib
import json
import re
import threading

import grpc

from emenda_common.rpc_server import Context, Service
from emenda_common.settings import Settings
from emenda_common.stubs import evaluation_pb2 as pb
from emenda_common.stubs import evaluation_pb2_grpc as rpc
from emenda_treebank.changes import correction_rates
from emenda_treebank.errors import InputError
from emenda_treebank.reader import read_conllu
from emenda_treebank.scoring import score

_KEPT_RESULTS = 16
_OF_ONE_TRANSFER = re.compile(rb"transfers/[0-9a-f]{16}-")


class EvaluationService(Service, rpc.EvaluationServiceServicer):
    name = "evaluation"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._results: dict[bytes, bytes] = {}
        self._lock = threading.Lock()

    def add_to(self, server: grpc.Server) -> None:
        rpc.add_EvaluationServiceServicer_to_server(self, server)

    def Score(self, request: pb.ScoreRequest, _: Context) -> pb.ScoreResponse:
        with (
            self.blobs.open(request.gold_blob) as gold,
            self.blobs.open(request.system_blob) as system,
        ):
            scores = score(read_conllu(gold, "gold"), read_conllu(system, "system"))
        return pb.ScoreResponse(
            scores={metric: pb.Figures(**each.figures()) for metric, each in scores.items()}
        )

    def RateCorrections(
        self, request: pb.RateCorrectionsRequest, _: Context
    ) -> pb.RateCorrectionsResponse:
        with (
            self.blobs.open(request.shown_blob) as shown,
            self.blobs.open(request.corrections_blob) as corrections,
        ):
            before, after = read_conllu(shown, "shown"), read_conllu(corrections, "corrections")
            return pb.RateCorrectionsResponse(
                rates=correction_rates(zip(before, after, strict=True))
            )

    def Analyse(self, request: pb.AnalyseRequest, _: Context) -> pb.AnalyseResponse:
        """Blobs are named by their content, so the same request has the same result."""
        key = hashlib.sha256(_OF_ONE_TRANSFER.sub(b"", request.SerializeToString())).digest()
        result = self._results.get(key) or self._analyse(request)
        with self._lock:
            others = [each for each in self._results.items() if each[0] != key]
            self._results = dict([*others[1 - _KEPT_RESULTS :], (key, result)])
        return pb.AnalyseResponse(result_blob=self.blobs.put_bytes(result, transfer=True))

    def _analyse(self, request: pb.AnalyseRequest) -> bytes:
        from emenda_evaluation.analysing import Analyst  # so that a server starts without it

        if (kind := request.WhichOneof("inputs")) is None:
            raise InputError("The request names no analysis.")
        result = getattr(Analyst(self.blobs), kind)(getattr(request, kind)).to_json()
        return json.dumps(
            result, ensure_ascii=False, allow_nan=False, separators=(",", ":")
        ).encode()
