"""The corpus service's calls."""

import tempfile
from collections.abc import Callable, Sequence

import grpc
from sqlalchemy import select

from emenda_common.database import Database
from emenda_common.errors import Conflict
from emenda_common.messages import enum_word, to_plain, to_struct
from emenda_common.rpc_server import Context, Service
from emenda_common.settings import Settings
from emenda_common.stubs import corpus_pb2 as pb
from emenda_common.stubs import corpus_pb2_grpc as rpc
from emenda_common.stubs.evidence_pb2_grpc import add_EvidenceServiceServicer_to_server
from emenda_common.stubs.lexicon_pb2_grpc import add_LexiconServiceServicer_to_server
from emenda_common.stubs.search_pb2_grpc import add_SearchServiceServicer_to_server
from emenda_common.stubs.workbench_pb2_grpc import add_WorkbenchServiceServicer_to_server
from emenda_corpus import (
    batches,
    corpora,
    drawings,
    exports,
    gold,
    preparing,
    readings,
    releasing,
    revisions,
    unseen,
)
from emenda_corpus.auxiliary_calls import AuxiliaryCalls
from emenda_corpus.corpora import find_corpus, find_or_make_corpus, lock_of
from emenda_corpus.corrections import Submission
from emenda_corpus.evidence import Evidence
from emenda_corpus.importing import Import, gold_overlap, preview
from emenda_corpus.lexicon.service import LexiconService
from emenda_corpus.other_treebanks import OtherTreebanks
from emenda_corpus.reading import Reading
from emenda_corpus.returns import Returned, open_returned
from emenda_corpus.revising import Revising
from emenda_corpus.search.service import SearchService
from emenda_corpus.tables import UNANNOTATED, BatchRow, CorpusRow
from emenda_corpus.transactions import open_corpus
from emenda_corpus.workbench import Workbench
from emenda_treebank import validation
from emenda_treebank.errors import Notes
from emenda_treebank.reader import read_conllu
from emenda_treebank.release.packing import write_release
from emenda_treebank.sentence import Sentence


class CorpusService(Service, AuxiliaryCalls):
    name = "corpus"
    also_serves = tuple(
        f"emenda.v1.{each}Service" for each in ("Workbench", "Evidence", "Lexicon", "Search")
    )

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._database = Database.from_settings(settings)
        self._database.migrate()
        self._treebanks = OtherTreebanks(self._database, self.blobs)
        self._lexicon = LexiconService(self._database, self.blobs)

    def add_to(self, server: grpc.Server) -> None:
        rpc.add_CorpusServiceServicer_to_server(self, server)
        add_WorkbenchServiceServicer_to_server(Workbench(self._database), server)
        add_EvidenceServiceServicer_to_server(Evidence(self._database, self.blobs), server)
        add_LexiconServiceServicer_to_server(self._lexicon, server)
        add_SearchServiceServicer_to_server(SearchService(self._database, self.blobs), server)

    def checks(self) -> Sequence[Callable[[], None]]:
        return [*super().checks(), self._database.check]

    def stop(self) -> None:
        self._database.close()

    def ListCorpora(self, request: pb.ListCorporaRequest, _: Context) -> pb.ListCorporaResponse:
        with self._database.read() as session:
            if request.corpus:
                rows = [find_corpus(session, request.corpus)]
            else:
                rows = sorted(session.scalars(select(CorpusRow)), key=lambda row: row.corpus)
                rows = [row for row in rows if not request.among or row.corpus in request.among]
            return pb.ListCorporaResponse(corpora=[corpora.describe(session, row) for row in rows])

    def CreateCorpus(self, request: pb.CreateCorpusRequest, _: Context) -> pb.CreateCorpusResponse:
        with self._database.write(lock_of(request.corpus)) as session:
            if session.get(CorpusRow, request.corpus):
                raise Conflict(f"There is a corpus {request.corpus} already.")
            corpus = find_or_make_corpus(session, request.corpus)
            corpora.change_settings(corpus, to_plain(request.settings))
        return pb.CreateCorpusResponse()

    def GetSetup(self, request: pb.GetSetupRequest, _: Context) -> pb.GetSetupResponse:
        with self._database.read() as session:
            settings = corpora.settings_of(find_corpus(session, request.corpus))
            lexicon = corpora.current_lexicon(session, request.corpus)
        return pb.GetSetupResponse(
            settings=to_struct(settings), lexicon_blob=lexicon.content if lexicon else ""
        )

    def UpdateSettings(
        self, request: pb.UpdateSettingsRequest, _: Context
    ) -> pb.UpdateSettingsResponse:
        with self._database.write(lock_of(request.corpus)) as session:
            corpus = find_corpus(session, request.corpus)
            corpora.change_settings(corpus, to_plain(request.settings))
        return pb.UpdateSettingsResponse()

    def ImportSentences(
        self, request: pb.ImportSentencesRequest, _: Context
    ) -> pb.ImportSentencesResponse:
        status, notes = _status(request.status) or UNANNOTATED, Notes()
        changes = to_plain(request.settings) | (
            {"language": request.language} if request.language else {}
        )
        reading = Reading(self._database, self.blobs, request.corpus, changes, notes)
        with tempfile.TemporaryFile() as spool:
            files = [reading.read(upload, status, spool) for upload in request.files]
            rules = preparing.outcomes(reading.tally)
            prepared = pb.ImportSentencesResponse(rules=rules, notes=preparing.notes_on(rules))
            if request.preview:
                prepared.MergeFrom(preview(files, notes))
                return prepared
            with self._database.write(lock_of(request.corpus)) as session:
                corpora.change_settings(find_or_make_corpus(session, request.corpus), changes)
                placing = Import(session, request.corpus, status, request.annotator, notes)
                placing.report.MergeFrom(prepared)
                for arrived in files:
                    placing.add(arrived)
        with self._database.read() as session:
            placing.report.notes.extend(gold_overlap(session, request.corpus) + notes.messages())
        return placing.report

    def ReviseTranscription(
        self, request: pb.ReviseTranscriptionRequest, _: Context
    ) -> pb.ReviseTranscriptionResponse:
        notes = Notes()
        reading = Reading(self._database, self.blobs, request.corpus, {}, notes)
        with tempfile.TemporaryFile() as spool:
            arrived = reading.read(request.file, UNANNOTATED, spool, like=request.revises)
            with open_corpus(self._database, request.corpus, write=request.apply) as session:
                report = Revising(session, request, arrived).run()
                report.notes.extend(gold_overlap(session, request.corpus) * request.apply)
        report.notes.extend(notes.messages())
        return report

    def PrepareSentences(
        self, request: pb.PrepareSentencesRequest, _: Context
    ) -> pb.PrepareSentencesResponse:
        with open_corpus(self._database, request.corpus, write=request.apply) as session:
            return preparing.prepare(session, request)

    def ExportRelease(
        self, request: pb.ExportReleaseRequest, _: Context
    ) -> pb.ExportReleaseResponse:
        with self._database.read() as session:
            facts, sources = releasing.gather(session, request)
        with tempfile.TemporaryFile() as packed:
            write_release(packed, facts, sources)
            blob = self.blobs.put(packed, transfer=True)
        return pb.ExportReleaseResponse(zip_blob=blob, prefix=facts.prefix)

    def ReserveGold(self, request: pb.ReserveGoldRequest, _: Context) -> pb.ReserveGoldResponse:
        predicted = []
        if request.conllu_blob:
            with self.blobs.open(request.conllu_blob) as file:
                predicted = list(read_conllu(file, "pre-annotation"))
        with self._database.write(lock_of(request.corpus)) as session:
            predicted = list(preparing.keeping_rules(session, request.corpus, predicted))
            gold.reserve(session, request, predicted)
            return pb.ReserveGoldResponse(notes=gold_overlap(session, request.corpus))

    def MeasureStorage(self, _: pb.MeasureStorageRequest, __: Context) -> pb.MeasureStorageResponse:
        with self._database.read() as session:
            return corpora.measure_storage(session, self.blobs)

    def ExportSentences(
        self, request: pb.ExportSentencesRequest, _: Context
    ) -> pb.ExportSentencesResponse:
        with open_corpus(self._database, request.corpus) as session:
            blob, size = exports.export(
                session,
                self.blobs,
                request.corpus,
                _status(request.status),
                transfer=not request.lasting,
                within=request.range if request.HasField("range") else None,
                numbers=request.sentences,
            )
        return pb.ExportSentencesResponse(conllu_blob=blob, sentences=size.sentences)

    def PlanShards(self, request: pb.PlanShardsRequest, _: Context) -> pb.PlanShardsResponse:
        with self._database.read() as session:
            return pb.PlanShardsResponse(shards=exports.plan_shards(session, request))

    def ExportWithPredictions(
        self, request: pb.ExportWithPredictionsRequest, _: Context
    ) -> pb.ExportWithPredictionsResponse:
        with self._database.read() as session:
            texts = exports.with_predictions(session, self.blobs, request)
            blob = self.blobs.put_text(texts, transfer=True)
        return pb.ExportWithPredictionsResponse(conllu_blob=blob)

    def ImportLexicon(
        self, request: pb.ImportLexiconRequest, _: Context
    ) -> pb.ImportLexiconResponse:
        return self._lexicon.import_file(request)

    def GetPool(self, request: pb.GetPoolRequest, _: Context) -> pb.GetPoolResponse:
        with open_corpus(self._database, request.corpus) as session:
            pool = batches.pool_of(session, request.corpus, request.file)
        blob = self.blobs.put_bytes(pool.SerializeToString(), transfer=True)
        return pb.GetPoolResponse(pool_blob=blob, available=sum(pool.available))

    def CreateBatch(self, request: pb.CreateBatchRequest, _: Context) -> pb.CreateBatchResponse:
        with open_corpus(self._database, request.corpus, write=True) as session:
            batches.create_batch(session, request)
            batch = batches.find_batch(session, request.corpus, request.round)
            return pb.CreateBatchResponse(batch=batches.count_batch(session, batch))

    def GetBatch(self, request: pb.GetBatchRequest, _: Context) -> pb.GetBatchResponse:
        with self._database.read() as session:
            batch = session.get(BatchRow, (request.corpus, request.round))
            if batch is None:
                return pb.GetBatchResponse()
            return pb.GetBatchResponse(
                batch=batches.count_batch(session, batch),
                confidence_blob=batch.confidence or "",
                unseen=unseen.numbers(session, batch),
            )

    def ExportBatch(self, request: pb.ExportBatchRequest, _: Context) -> pb.ExportBatchResponse:
        with self._database.read() as session:
            batch = batches.find_batch(session, request.corpus, request.round)
            first_sight = unseen.numbers(session, batch)
        if first_sight:
            with self._database.write(lock_of(request.corpus)) as session:
                unseen.mark_batch(session, batch, unseen=False)
        with self._database.read() as session:
            batch = batches.find_batch(session, request.corpus, request.round)
            texts = batches.batch_texts(session, batch, remaining=request.remaining)
            if request.format == pb.FORMAT_BRAT:
                sentences = [Sentence.from_conllu(text) for text in texts]
                packed = drawings.as_brat(session, request.corpus, sentences)
                blob = self.blobs.put_bytes(packed, transfer=True)
            else:
                blob = self.blobs.put_text(texts, transfer=True)
        return pb.ExportBatchResponse(batch_blob=blob)

    def SetPreannotation(
        self, request: pb.SetPreannotationRequest, _: Context
    ) -> pb.SetPreannotationResponse:
        with self.blobs.open(request.conllu_blob) as file:
            sentences = list(read_conllu(file, "pre-annotation"))
        reply = pb.SetPreannotationResponse()
        with self._database.write(lock_of(request.corpus)) as session:
            batch = batches.find_batch(session, request.corpus, request.round)
            sentences = list(preparing.keeping_rules(session, request.corpus, sentences))
            if request.again:
                reply.replaced.extend(unseen.preannotate_again(session, batch, sentences))
                lines = self.blobs.read(request.confidence_blob).splitlines(keepends=True)
                by_id = dict(zip((each.sent_id for each in sentences), lines, strict=True))
                unseen.update_confidence(self.blobs, batch, {i: by_id[i] for i in reply.replaced})
            elif batch.preannotation is None:
                batches.set_preannotation(session, batch, sentences)
                unseen.mark_batch(session, batch, unseen=True)
                batch.preannotation = request.conllu_blob
                batch.confidence = request.confidence_blob or None
        return reply

    def SubmitCorrections(
        self, request: pb.SubmitCorrectionsRequest, _: Context
    ) -> pb.SubmitCorrectionsResponse:
        notes = Notes()
        files: list[Returned] = []
        for upload in request.files:
            with self.blobs.open(upload.content_blob) as file:
                files += open_returned(file, upload.name, notes)
        with open_corpus(self._database, request.corpus, write=True) as session:
            submission = Submission(session, request, notes)
            saved = [(returned.source, submission.add(returned)) for returned in files]
        for source, sentences in saved:
            validation.warn(sentences, source, notes)
        submission.report.notes.extend(notes.messages())
        return submission.report

    def CloseBatch(self, request: pb.CloseBatchRequest, _: Context) -> pb.CloseBatchResponse:
        with self._database.write(lock_of(request.corpus)) as session:
            batch = batches.find_batch(session, request.corpus, request.round)
            if batch.closed_at is None:
                batches.close_batch(session, self.blobs, batch)
        return pb.CloseBatchResponse(
            corrected=pb.Size(sentences=batch.corrected_sentences, words=batch.corrected_words),
            shown_blob=batch.shown or "",
            corrections_blob=batch.corrections or "",
            snapshot_blob=batch.snapshot or "",
            snapshot_words=batch.snapshot_words,
        )

    def ListRevisions(
        self, request: pb.ListRevisionsRequest, _: Context
    ) -> pb.ListRevisionsResponse:
        with open_corpus(self._database, request.corpus) as session:
            row = revisions.require_sentence(session, request.corpus, request.sent_id)
            seen = readings.visible(session, row, request.annotator)
        return pb.ListRevisionsResponse(revisions=[revisions.view(row, each) for each in seen])


def _status(status: int) -> str | None:
    return enum_word(pb.Status.DESCRIPTOR, status) if status else None
