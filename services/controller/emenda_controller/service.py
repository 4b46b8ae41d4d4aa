"""The controller's calls."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import grpc
from prometheus_client import REGISTRY
from sqlalchemy import func, select

from emenda_common.database import Database
from emenda_common.errors import NotFound
from emenda_common.rpc_client import Services
from emenda_common.rpc_server import Context, Service
from emenda_common.settings import Settings
from emenda_common.stubs import controller_pb2 as pb
from emenda_common.stubs import controller_pb2_grpc as rpc
from emenda_common.stubs.inference_pb2 import AdviseRequest
from emenda_common.tables import now
from emenda_controller import (
    analyses,
    annotations,
    evaluations,
    gold_sets,
    interims,
    models,
    publishing,
    rounds,
    runs,
    sharing,
    trainings,
    validations,
    views,
)
from emenda_controller.driver import Driver
from emenda_controller.metrics import RecordMetrics
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import ChoreRow, ModelRow, RoundRow, RunRow, SharedRow, ValidationRow
from emenda_treebank.reader import read_one_sentence


class ControllerService(Service, rpc.ControllerServiceServicer):
    name = "controller"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        database = Database.from_settings(settings)
        database.migrate()
        self._around = Surroundings(database, self.blobs, Services(settings))
        self._metrics = RecordMetrics(database)
        self.driver = Driver(self._around, settings)

    def add_to(self, server: grpc.Server) -> None:
        rpc.add_ControllerServiceServicer_to_server(self, server)

    def checks(self) -> Sequence[Callable[[], None]]:
        return [*super().checks(), self._around.database.check]

    def start(self) -> None:
        REGISTRY.register(self._metrics)
        self.driver.start()

    def stop(self) -> None:
        self.driver.stop()
        REGISTRY.unregister(self._metrics)
        self._around.database.close()

    def StartRound(self, request: pb.StartRoundRequest, _: Context) -> pb.StartRoundResponse:
        row = rounds.start(self._around, request.corpus, request.file)
        self.driver.wake()
        return pb.StartRoundResponse(round=views.round_view(self._around, row))

    def FinishRound(self, request: pb.FinishRoundRequest, _: Context) -> pb.FinishRoundResponse:
        return pb.FinishRoundResponse(round=self._move(rounds.finish, request))

    def RetryRound(self, request: pb.RetryRoundRequest, _: Context) -> pb.RetryRoundResponse:
        return pb.RetryRoundResponse(round=self._move(rounds.retry, request))

    def GetRound(self, request: pb.GetRoundRequest, _: Context) -> pb.GetRoundResponse:
        row = rounds.find_round(self._around, request.corpus, request.number)
        return pb.GetRoundResponse(round=views.round_view(self._around, row))

    def ListRounds(self, request: pb.ListRoundsRequest, _: Context) -> pb.ListRoundsResponse:
        query = select(RoundRow).filter_by(**self._only(request.corpus))
        with self._around.read() as session:
            rows = session.scalars(query.order_by(RoundRow.corpus, RoundRow.number)).all()
        return pb.ListRoundsResponse(rounds=[views.round_view(self._around, row) for row in rows])

    def DrawGold(self, request: pb.DrawGoldRequest, _: Context) -> pb.DrawGoldResponse:
        return gold_sets.draw_gold(self._around, request)

    def GetAdvice(self, request: pb.GetAdviceRequest, _: Context) -> pb.GetAdviceResponse:
        lexicon = self._around.setup(request.corpus).lexicon_blob
        with self._around.read() as session:
            model = models.adviser(session, request.corpus, request.round)
            sent_id = read_one_sentence(request.conllu).sent_id
            interim = interims.model_for(session, request.corpus, request.round, sent_id)
        blob = interim or (model.content if model else "")
        asking = AdviseRequest(conllu=request.conllu, model_blob=blob, lexicon_blob=lexicon)
        return pb.GetAdviceResponse(advice=self._around.services.inference.Advise(asking))

    def TrainModel(self, request: pb.TrainModelRequest, _: Context) -> pb.TrainModelResponse:
        train = trainings.on_treebank if request.treebank else trainings.on_corrections
        run, notes = train(self._around, request)
        self.driver.wake()
        return pb.TrainModelResponse(run=views.run_view(run), notes=notes)

    def GetRun(self, request: pb.GetRunRequest, _: Context) -> pb.GetRunResponse:
        query = select(RunRow).filter_by(corpus=request.corpus).order_by(RunRow.queued_at.desc())
        folds = select(ValidationRow.run).filter_by(corpus=request.corpus)
        of_interest = ~RunRow.passing | RunRow.key.in_(folds)
        query = query.where(RunRow.key == request.key if request.key else of_interest)
        with self._around.read() as session:
            if run := session.scalar(query.limit(1)):
                return pb.GetRunResponse(run=views.run_view(run))
        self._around.setup(request.corpus)
        raise NotFound(f"The corpus {request.corpus} has no such training run.")

    def CancelTraining(
        self, request: pb.CancelTrainingRequest, _: Context
    ) -> pb.CancelTrainingResponse:
        self._around.setup(request.corpus)
        validations.cancel(self._around, request.corpus)
        cancelled = runs.cancel(self._around, request.corpus)
        self.driver.wake()
        return pb.CancelTrainingResponse(cancelled=cancelled)

    def AddModel(self, request: pb.AddModelRequest, _: Context) -> pb.AddModelResponse:
        model = models.add_model(self._around, request)
        with self._around.read() as session:
            return pb.AddModelResponse(model=views.model_view(session, model))

    def ClearBase(self, request: pb.ClearBaseRequest, _: Context) -> pb.ClearBaseResponse:
        self._around.setup(request.corpus)
        with self._around.write() as session:
            models.clear_base(session, request.corpus)
        return pb.ClearBaseResponse()

    def Share(self, request: pb.ShareRequest, _: Context) -> pb.ShareResponse:
        return pb.ShareResponse(shared=sharing.view(sharing.share(self._around, request)))

    def Unshare(self, request: pb.UnshareRequest, _: Context) -> pb.UnshareResponse:
        sharing.unshare(self._around, request.label)
        return pb.UnshareResponse()

    def ListShared(self, _: pb.ListSharedRequest, __: Context) -> pb.ListSharedResponse:
        with self._around.read() as session:
            rows = session.scalars(select(SharedRow).order_by(SharedRow.label))
            return pb.ListSharedResponse(shared=[sharing.view(row) for row in rows])

    def MeasureTraining(
        self, _: pb.MeasureTrainingRequest, __: Context
    ) -> pb.MeasureTrainingResponse:
        query = select(RunRow.corpus, func.sum(RunRow.seconds), func.count()).group_by(
            RunRow.corpus
        )
        report = pb.MeasureTrainingResponse()
        with self._around.read() as session:
            for corpus, seconds, count in session.execute(query):
                report.seconds[corpus], report.runs[corpus] = seconds, count
        return report

    def Publish(self, request: pb.PublishRequest, _: Context) -> pb.PublishResponse:
        publishing.publish(self._around, request.name, published=request.published)
        return pb.PublishResponse()

    def ListPublished(self, _: pb.ListPublishedRequest, __: Context) -> pb.ListPublishedResponse:
        return pb.ListPublishedResponse(models=publishing.published(self._around))

    def ProcessText(self, request: pb.ProcessTextRequest, _: Context) -> pb.ProcessTextResponse:
        blob = publishing.process(self._around, request.name, request.processing, publicly=False)
        return pb.ProcessTextResponse(result_blob=blob)

    def ProcessPublicly(
        self, request: pb.ProcessPubliclyRequest, _: Context
    ) -> pb.ProcessPubliclyResponse:
        blob = publishing.process(self._around, request.name, request.processing, publicly=True)
        return pb.ProcessPubliclyResponse(result_blob=blob)

    def GetModel(self, request: pb.GetModelRequest, _: Context) -> pb.GetModelResponse:
        with self._around.read() as session:
            row = models.find_model(session, request.name)
            return pb.GetModelResponse(model=views.model_view(session, row), model_blob=row.content)

    def ListModels(self, request: pb.ListModelsRequest, _: Context) -> pb.ListModelsResponse:
        query = select(ModelRow).filter_by(**self._only(request.corpus))
        with self._around.read() as session:
            rows = session.scalars(query.order_by(ModelRow.corpus, ModelRow.created_at)).all()
            return pb.ListModelsResponse(models=[views.model_view(session, row) for row in rows])

    def EvaluateModel(
        self, request: pb.EvaluateModelRequest, _: Context
    ) -> pb.EvaluateModelResponse:
        with self._around.read() as session:
            model = models.find_model(session, request.name)
        if evaluation := evaluations.evaluate(self._around, model):
            with self._around.write() as session:
                evaluations.store(session, evaluation, accept=request.accept)
        return pb.EvaluateModelResponse(evaluation=views.evaluation_view(evaluation))

    def AnnotateCorpus(
        self, request: pb.AnnotateCorpusRequest, _: Context
    ) -> pb.AnnotateCorpusResponse:
        row = annotations.begin(self._around, request.corpus)
        self.driver.wake()
        with self._around.read() as session:
            shards = annotations.shards_of(session, row.corpus, row.label)
        return pb.AnnotateCorpusResponse(annotation=views.annotation_view(row, shards))

    def GetAnnotation(
        self, request: pb.GetAnnotationRequest, _: Context
    ) -> pb.GetAnnotationResponse:
        with self._around.read() as session:
            if row := annotations.latest(session, request.corpus, done=request.done):
                shards = annotations.shards_of(session, row.corpus, row.label)
                return pb.GetAnnotationResponse(
                    annotation=views.annotation_view(row, shards),
                    shard_blobs=[each.predictions or "" for each in shards if request.done],
                )
        self._around.setup(request.corpus)
        raise NotFound(f"{request.corpus} has no predictions yet. Run `emenda corpus annotate`.")

    def AnalyseCorpus(
        self, request: pb.AnalyseCorpusRequest, _: Context
    ) -> pb.AnalyseCorpusResponse:
        return pb.AnalyseCorpusResponse(result_blob=analyses.analyse(self._around, request))

    def CrossValidate(
        self, request: pb.CrossValidateRequest, _: Context
    ) -> pb.CrossValidateResponse:
        row = validations.begin(self._around, request.corpus, request.folds)
        self.driver.wake()
        with self._around.read() as session:
            return pb.CrossValidateResponse(validation=views.validation_view(session, row))

    def GetValidation(
        self, request: pb.GetValidationRequest, _: Context
    ) -> pb.GetValidationResponse:
        with self._around.read() as session:
            if rows := validations.of_corpus(session, request.corpus):
                return pb.GetValidationResponse(validation=views.validation_view(session, rows[-1]))
        self._around.setup(request.corpus)
        raise NotFound(f"The corrections of {request.corpus} have not been cross-validated.")

    def RecordChore(self, request: pb.RecordChoreRequest, _: Context) -> pb.RecordChoreResponse:
        with self._around.write() as session:
            row = session.merge(
                ChoreRow(corpus="", chore=request.chore, ended_at=now(), failures=request.failures)
            )
            if not request.failures:
                row.succeeded_at = row.ended_at
        return pb.RecordChoreResponse()

    def _move(
        self,
        move: Callable[[Surroundings, RoundRow], None],
        request: pb.FinishRoundRequest | pb.RetryRoundRequest,
    ) -> pb.Round:
        seen = rounds.find_round(self._around, request.corpus, request.number)
        with suppress(rounds.Overtaken):
            move(self._around, seen)
        self.driver.wake()
        row = rounds.find_round(self._around, seen.corpus, seen.number)
        return views.round_view(self._around, row)

    def _only(self, corpus: str) -> dict[str, str]:
        """A filter for one corpus, which must exist, or for all."""
        if not corpus:
            return {}
        self._around.setup(corpus)
        return {"corpus": corpus}
