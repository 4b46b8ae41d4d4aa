"""The sampling service's calls."""

import json

import grpc

from emenda_common.rpc_server import Context, Service
from emenda_common.stubs import sampling_pb2 as pb
from emenda_common.stubs import sampling_pb2_grpc as rpc
from emenda_sampling.choosing import choose
from emenda_sampling.shortlist import begin_batch
from emenda_sampling.stratified import draw_batch
from emenda_treebank.errors import InputError
from emenda_treebank.reader import read_conllu
from emenda_treebank.sentence import Sentence


class SamplingService(Service, rpc.SamplingServiceServicer):
    name = "sampling"

    def add_to(self, server: grpc.Server) -> None:
        rpc.add_SamplingServiceServicer_to_server(self, server)

    def Draw(self, request: pb.DrawRequest, _: Context) -> pb.DrawResponse:
        plan = request.plan
        if plan.size < 1 or min(plan.quotas, default=0) < 0:
            raise InputError("A plan needs a size above 0, and no negative quota.")
        if plan.quotas and len(plan.quotas) != len(plan.strata) + 1:
            raise InputError("A plan needs one quota for each stratum, or none.")
        if not 0 <= plan.random_share <= 1:
            raise InputError("A plan's random share is from 0 to 1.")
        if request.HasField("candidates"):
            return pb.DrawResponse(sentences=self._choose(request.candidates, plan))
        pool = pb.Pool.FromString(self.blobs.read(request.pool_blob))
        if plan.strategy in (pb.STRATEGY_UNSPECIFIED, pb.STRATEGY_STRATIFIED):
            return pb.DrawResponse(sentences=draw_batch(pool, plan))
        return begin_batch(pool, plan)

    def _choose(self, candidates: pb.Candidates, plan: pb.Plan) -> list[int]:
        sentences, confidence = self._sentences(candidates.conllu_blob), None
        if candidates.confidence_blob:
            lines = self.blobs.read(candidates.confidence_blob).splitlines()
            confidence = [json.loads(line) for line in lines]
        if len(sentences) != len(candidates.sentences):
            raise InputError("Each candidate needs one sentence.")
        chosen = choose(sentences, confidence, self._sentences(candidates.known_blob), plan)
        return sorted(candidates.sentences[index] for index in chosen)

    def _sentences(self, blob: str) -> list[Sentence]:
        if not blob:
            return []
        with self.blobs.open(blob) as file:
            return list(read_conllu(file, "sentences"))
