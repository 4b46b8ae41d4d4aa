"""Calls to the services: each has a deadline and the credential, and raises Emenda's errors."""

import json
import threading
from collections import namedtuple
from functools import cached_property
from pathlib import Path
from typing import Any

import grpc

from emenda_common import access
from emenda_common.errors import ERRORS, Failure, Unauthenticated, Unavailable
from emenda_common.settings import ServiceName, Settings, reveal
from emenda_common.stubs.controller_pb2_grpc import ControllerServiceStub
from emenda_common.stubs.corpus_pb2_grpc import CorpusServiceStub
from emenda_common.stubs.evaluation_pb2_grpc import EvaluationServiceStub
from emenda_common.stubs.evidence_pb2_grpc import EvidenceServiceStub
from emenda_common.stubs.inference_pb2_grpc import InferenceServiceStub
from emenda_common.stubs.lexicon_pb2_grpc import LexiconServiceStub
from emenda_common.stubs.sampling_pb2_grpc import SamplingServiceStub
from emenda_common.stubs.search_pb2_grpc import SearchServiceStub
from emenda_common.stubs.training_pb2_grpc import TrainingServiceStub
from emenda_common.stubs.workbench_pb2_grpc import WorkbenchServiceStub

SHORT_DEADLINE = 90
LONG_DEADLINE = 3600
"""For calls whose work grows with the corpus."""

WRITTEN_FOR_PEOPLE = ("emenda-error", "1")
"""The trailer that tells a service's own error from one of the transport's."""

MESSAGE_LIMITS = [("grpc.max_receive_message_length", 32 << 20)]
_OPTIONS = [
    *MESSAGE_LIMITS,
    ("grpc.enable_http_proxy", 0),
    # A call to a lost node would otherwise wait for its whole deadline.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    (
        "grpc.service_config",
        json.dumps(
            {
                "loadBalancingConfig": [{"round_robin": {}}],
                "methodConfig": [
                    {
                        "name": [{}],
                        "retryPolicy": {
                            "maxAttempts": 5,
                            "initialBackoff": "0.2s",
                            "maxBackoff": "2s",
                            "backoffMultiplier": 2,
                            "retryableStatusCodes": ["UNAVAILABLE"],
                        },
                    }
                ],
            }
        ),
    ),
]
_ERROR_OF = {code: error for error, (code, _) in ERRORS.items()}
_Details = namedtuple("_Details", "method timeout metadata")


def read_tls(folder: Path) -> tuple[bytes, bytes, bytes]:
    """The authority's certificate, this service's key, and its certificate."""
    authority, key, certificate = (folder / name for name in ("ca.crt", "tls.key", "tls.crt"))
    return authority.read_bytes(), key.read_bytes(), certificate.read_bytes()


class Services:
    """A stub for each service, connected when first used."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._channels: list[grpc.Channel] = []
        self._closed = threading.Event()

    @cached_property
    def corpus(self) -> CorpusServiceStub:
        return CorpusServiceStub(self._channel("corpus"))

    @cached_property
    def workbench(self) -> WorkbenchServiceStub:
        return WorkbenchServiceStub(self._channel("corpus"))

    @cached_property
    def evidence(self) -> EvidenceServiceStub:
        return EvidenceServiceStub(self._channel("corpus"))

    @cached_property
    def lexicon(self) -> LexiconServiceStub:
        return LexiconServiceStub(self._channel("corpus"))

    @cached_property
    def search(self) -> SearchServiceStub:
        return SearchServiceStub(self._channel("corpus"))

    @cached_property
    def sampling(self) -> SamplingServiceStub:
        return SamplingServiceStub(self._channel("sampling"))

    @cached_property
    def inference(self) -> InferenceServiceStub:
        return InferenceServiceStub(self._channel("inference"))

    @cached_property
    def training(self) -> TrainingServiceStub:
        return TrainingServiceStub(self._channel("training"))

    @cached_property
    def evaluation(self) -> EvaluationServiceStub:
        return EvaluationServiceStub(self._channel("evaluation"))

    @cached_property
    def controller(self) -> ControllerServiceStub:
        return ControllerServiceStub(self._channel("controller"))

    def close(self) -> None:
        """End the calls in hand, and every later one, with `Unavailable`."""
        self._closed.set()
        for channel in self._channels:
            channel.close()

    def _channel(self, service: ServiceName) -> grpc.Channel:
        if service not in self._settings.addresses:
            raise Failure(f"EMENDA_ADDRESSES does not say where the {service} service is.")
        address = self._settings.addresses[service]
        if folder := self._settings.tls_dir:
            credentials = grpc.ssl_channel_credentials(*read_tls(folder))
            channel = grpc.secure_channel(address, credentials, _OPTIONS)
        else:
            channel = grpc.insecure_channel(address, _OPTIONS)
        self._channels.append(channel)
        caller = _Caller(service, reveal(self._settings.internal_token), self._closed)
        return grpc.intercept_channel(channel, caller)


class _Caller(grpc.UnaryUnaryClientInterceptor):
    def __init__(self, service: str, token: str, closed: threading.Event) -> None:
        self._service = service
        self._metadata = [("authorization", f"Bearer {token}")]
        self._closed = closed

    def intercept_unary_unary(self, continuation: Any, details: Any, request: Any) -> Any:
        if self._closed.is_set():
            raise Unavailable("The server is stopping.")
        timeout = details.timeout or SHORT_DEADLINE
        metadata = [*self._metadata, *access.actor_metadata(request)]
        call = continuation(_Details(details.method, timeout, metadata), request)
        code = call.code().name
        if code == "OK":
            return call
        if self._closed.is_set():
            raise Unavailable("The server is stopping.")
        if _ERROR_OF.get(code) is Unauthenticated:
            # As it has for a moment whenever the token is changed.
            raise Unavailable(f"The {self._service} service has another EMENDA_INTERNAL_TOKEN.")
        if WRITTEN_FOR_PEOPLE in (call.trailing_metadata() or ()):
            raise _ERROR_OF[code](call.details())
        if code in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED", "CANCELLED"):
            raise Unavailable(f"The {self._service} service is not answering. Try again.")
        raise Failure(f"The {self._service} service answered {code}: {call.details()}")
