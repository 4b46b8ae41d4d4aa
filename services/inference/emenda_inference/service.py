"""The inference service's calls."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, TYPE_CHECKING

import grpc

from emenda_common.messages import to_plain, to_struct
from emenda_common.rpc_server import Context, Service
from emenda_common.settings import Settings
from emenda_common.stubs import inference_pb2 as pb
from emenda_common.stubs import inference_pb2_grpc as rpc
from emenda_inference.advising import advice_message, no_advice
from emenda_inference.loaded import Loaded
from emenda_inference.processing import process
from emenda_parser.members import join_members
from emenda_treebank.errors import InputError
from emenda_treebank.lexicon import Lexicon
from emenda_treebank.reader import read_conllu, read_one_sentence
from emenda_treebank.sentence import Sentence
from emenda_treebank.text_settings import TextSettings

if TYPE_CHECKING:
    from emenda_parser.model import Model


class InferenceService(Service, rpc.InferenceServiceServicer):
    name = "inference"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._device = settings.device
        self._models: Loaded[Model] = Loaded(settings.loaded_models)
        self._lexicons: Loaded[Lexicon] = Loaded(settings.loaded_models)

    def add_to(self, server: grpc.Server) -> None:
        rpc.add_InferenceServiceServicer_to_server(self, server)

    def Annotate(self, request: pb.AnnotateRequest, _: Context) -> pb.AnnotateResponse:
        with self.blobs.open(request.conllu_blob) as file, tempfile.TemporaryFile() as confidence:
            sentences: Iterable[Sentence] = read_conllu(file, "sentences")
            if request.given == pb.GIVEN_HIDDEN:
                sentences = (sentence.forms_only() for sentence in sentences)
            annotated = self._annotate(request, sentences, confidence)
            texts = (sentence.to_conllu() for sentence in annotated)
            response = pb.AnnotateResponse(
                conllu_blob=self.blobs.put_text(texts, transfer=request.transfer)
            )
            if confidence.tell():
                response.confidence_blob = self.blobs.put(confidence, transfer=request.transfer)
            return response

    def Advise(self, request: pb.AdviseRequest, _: Context) -> pb.AdviseResponse:
        sentence = read_one_sentence(request.conllu)
        lexicon = self._lexicon(request.lexicon_blob)
        if not request.model_blob:
            return advice_message(no_advice(sentence), lexicon, by_model=False)
        advice = self._model(request.model_blob, "model").advise(sentence, lexicon=lexicon)
        return advice_message(advice, lexicon, by_model=True)

    def DescribeModel(
        self, request: pb.DescribeModelRequest, _: Context
    ) -> pb.DescribeModelResponse:
        manifest = self._model(request.model_blob, request.name).manifest
        return pb.DescribeModelResponse(description=to_struct(manifest.description()))

    def DescribeEncoder(
        self, request: pb.DescribeEncoderRequest, _: Context
    ) -> pb.DescribeEncoderResponse:
        with self.blobs.open(request.encoder_blob) as file:
            from emenda_parser.encoder_files import check_encoder  # transformers is slow to import

            return pb.DescribeEncoderResponse(
                description=to_struct(check_encoder(file, request.name))
            )

    def JoinMembers(self, request: pb.JoinMembersRequest, _: Context) -> pb.JoinMembersResponse:
        if not request.model_blobs:
            raise InputError("An ensemble needs members.")
        with ExitStack() as stack, tempfile.TemporaryFile() as joined:
            join_members(
                [stack.enter_context(self.blobs.open(each)) for each in request.model_blobs], joined
            )
            return pb.JoinMembersResponse(model_blob=self.blobs.put(joined))

    def Process(self, request: pb.ProcessRequest, _: Context) -> pb.ProcessResponse:
        asked, text = request.processing, TextSettings.model_validate(to_plain(request.text))
        model, lexicon = (
            self._model(request.model_blob, "model"),
            self._lexicon(request.lexicon_blob),
        )
        result = process(self.blobs.read(asked.data_blob), asked, model, lexicon, text)
        return pb.ProcessResponse(result_blob=self.blobs.put_text(result, transfer=True))

    def _annotate(
        self, request: pb.AnnotateRequest, sentences: Iterable[Sentence], confidence: IO[bytes]
    ) -> Iterator[Sentence]:
        keep = request.given == pb.GIVEN_KEPT
        lexicon = self._lexicon(request.lexicon_blob).withholding(request.withheld)
        if not request.model_blob:
            yield from (lexicon.annotate(sentence, keep=keep) for sentence in sentences)
            return
        model = self._model(request.model_blob, "model")
        for prediction in model.annotate(sentences, lexicon=lexicon, keep=keep):
            if request.with_confidence:
                rounded = prediction.confidence.astype(float).round(3).tolist()
                confidence.write(f"{json.dumps(rounded, separators=(',', ':'))}\n".encode())
            yield prediction.sentence

    def _model(self, blob: str, name: str) -> "Model":
        def load() -> "Model":
            from emenda_parser.model import Model  # torch takes seconds to import

            with self.blobs.open(blob) as file:
                return Model.load(file, name, device=self._device)

        return self._models.get(blob, load)

    def _lexicon(self, blob: str) -> Lexicon:
        if not blob:
            return Lexicon()
        return self._lexicons.get(blob, lambda: Lexicon.from_bytes(self.blobs.read(blob)))
