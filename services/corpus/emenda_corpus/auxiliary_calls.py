"""The corpus service's calls about treebanks from elsewhere."""

from emenda_common.rpc_server import Context
from emenda_common.stubs import corpus_pb2 as pb
from emenda_common.stubs.corpus_pb2_grpc import CorpusServiceServicer
from emenda_corpus.other_treebanks import OtherTreebanks
from emenda_treebank.errors import Notes


class AuxiliaryCalls(CorpusServiceServicer):
    _treebanks: OtherTreebanks

    def PrepareTreebank(
        self, request: pb.PrepareTreebankRequest, _: Context
    ) -> pb.PrepareTreebankResponse:
        notes = Notes()
        blob, _size = self._treebanks.store(request.corpus, request.files, notes)
        return pb.PrepareTreebankResponse(conllu_blob=blob, notes=notes.messages())

    def SetAuxiliary(self, request: pb.SetAuxiliaryRequest, _: Context) -> pb.SetAuxiliaryResponse:
        return self._treebanks.set(request)

    def RemoveAuxiliary(
        self, request: pb.RemoveAuxiliaryRequest, _: Context
    ) -> pb.RemoveAuxiliaryResponse:
        self._treebanks.remove(request.corpus, request.treebank)
        return pb.RemoveAuxiliaryResponse()

    def ListAuxiliaries(
        self, request: pb.ListAuxiliariesRequest, _: Context
    ) -> pb.ListAuxiliariesResponse:
        return pb.ListAuxiliariesResponse(auxiliaries=self._treebanks.views(request.corpus))

    def CompareAuxiliary(
        self, request: pb.CompareAuxiliaryRequest, _: Context
    ) -> pb.CompareAuxiliaryResponse:
        return self._treebanks.compare(request.corpus, request.treebank)

    def PrepareAuxiliaries(
        self, request: pb.PrepareAuxiliariesRequest, _: Context
    ) -> pb.PrepareAuxiliariesResponse:
        return pb.PrepareAuxiliariesResponse(treebanks=self._treebanks.prepare(request.corpus))
