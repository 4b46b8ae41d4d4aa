"""The corpus service's calls for the editor."""

from emenda_common.database import Database
from emenda_common.rpc_server import Context
from emenda_common.stubs import workbench_pb2 as pb
from emenda_common.stubs.workbench_pb2_grpc import WorkbenchServiceServicer
from emenda_corpus import queues, saving
from emenda_corpus.opening import open_sentence
from emenda_corpus.progress import progress
from emenda_corpus.recollection import Recollection
from emenda_corpus.redividing import redivide
from emenda_corpus.revisions import require_sentence
from emenda_corpus.standings import standing
from emenda_corpus.transactions import open_corpus
from emenda_corpus.unseen import drawn_if_unseen
from emenda_treebank.reader import read_one_sentence


class Workbench(WorkbenchServiceServicer):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._recollection = Recollection()

    def ListQueue(self, request: pb.ListQueueRequest, _: Context) -> pb.ListQueueResponse:
        with open_corpus(self._database, request.corpus) as session:
            return queues.list_queue(session, request)

    def TakeSentences(
        self, request: pb.TakeSentencesRequest, _: Context
    ) -> pb.TakeSentencesResponse:
        with open_corpus(self._database, request.corpus, write=True) as session:
            return pb.TakeSentencesResponse(sent_ids=queues.take(session, request))

    def OpenSentence(self, request: pb.OpenSentenceRequest, _: Context) -> pb.OpenSentenceResponse:
        with open_corpus(self._database, request.corpus) as session:
            first_sight = drawn_if_unseen(session, request.corpus, request.sent_id) is not None
        with open_corpus(self._database, request.corpus, write=first_sight) as session:
            if first_sight and (drawn := drawn_if_unseen(session, request.corpus, request.sent_id)):
                drawn.unseen = False
            row = require_sentence(session, request.corpus, request.sent_id)
            return open_sentence(session, row, request)

    def SaveSentence(self, request: pb.SaveSentenceRequest, _: Context) -> pb.SaveSentenceResponse:
        with open_corpus(self._database, request.corpus, write=True) as session:
            row = require_sentence(session, request.corpus, request.sent_id)
            saving.save(session, row, request)
            return pb.SaveSentenceResponse(standing=standing(session, row, request))

    def MarkSentence(self, request: pb.MarkSentenceRequest, _: Context) -> pb.MarkSentenceResponse:
        with open_corpus(self._database, request.corpus, write=True) as session:
            row = require_sentence(session, request.corpus, request.sent_id)
            saving.mark(session, row, request)
            return pb.MarkSentenceResponse(standing=standing(session, row, request))

    def RedivideSentence(
        self, request: pb.RedivideSentenceRequest, _: Context
    ) -> pb.RedivideSentenceResponse:
        with open_corpus(self._database, request.corpus, write=True) as session:
            row = require_sentence(session, request.corpus, request.sent_id)
            return pb.RedivideSentenceResponse(successors=redivide(session, row, request))

    def GetPrecedents(
        self, request: pb.GetPrecedentsRequest, _: Context
    ) -> pb.GetPrecedentsResponse:
        sentence = read_one_sentence(request.conllu)
        with open_corpus(self._database, request.corpus) as session:
            return pb.GetPrecedentsResponse(
                words=self._recollection.compare(session, request.corpus, sentence)
            )

    def GetLabels(self, request: pb.GetLabelsRequest, _: Context) -> pb.GetLabelsResponse:
        with open_corpus(self._database, request.corpus) as session:
            return self._recollection.labels(session, request.corpus)

    def GetProgress(self, request: pb.GetProgressRequest, _: Context) -> pb.GetProgressResponse:
        with open_corpus(self._database, request.corpus) as session:
            return progress(session, request.corpus, request.annotator)
