"""The gRPC server that every service runs in."""

import hmac
import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, ClassVar

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import Counter, Gauge, Histogram

from emenda_common import access
from emenda_common.blobs import BlobStore
from emenda_common.errors import ERRORS, Conflict, Failure, Unavailable
from emenda_common.rpc_client import MESSAGE_LIMITS, WRITTEN_FOR_PEOPLE, read_tls
from emenda_common.settings import ServiceName, Settings, reveal

_log = logging.getLogger("emenda.rpc")
_CALLS = Counter("emenda_rpc_requests", "Calls answered.", ["service", "method", "code"])
_SECONDS = Histogram(
    "emenda_rpc_duration_seconds",
    "Time to answer a call.",
    ["service", "method"],
    buckets=(0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600),
)
_READY = Gauge("emenda_ready", "1 while the service can do its work.", ["service"])
_WORKERS = 32
_GRACE_SECONDS = 20
_OPTIONS = [
    *MESSAGE_LIMITS,
    # With port reuse, a second server would silently take half the calls.
    ("grpc.so_reuseport", 0),
    # A client looks its address up again only when a connection ends, and so finds new replicas.
    ("grpc.max_connection_age_ms", 60_000),
    ("grpc.http2.min_ping_interval_without_data_ms", 20_000),
]
_SERVING = health_pb2.HealthCheckResponse.SERVING
_NOT_SERVING = health_pb2.HealthCheckResponse.NOT_SERVING

Context = grpc.ServicerContext


class Service(ABC):
    """A servicer, with what its server needs to know of it."""

    name: ClassVar[ServiceName]
    also_serves: ClassVar[Sequence[str]] = ()
    """The full names of its further contracts."""

    def __init__(self, settings: Settings) -> None:
        self.blobs = BlobStore.from_settings(settings)

    @abstractmethod
    def add_to(self, server: grpc.Server) -> None: ...

    def checks(self) -> Sequence[Callable[[], None]]:
        """Calls that raise `Unavailable` while the service cannot do its work."""
        return [self.blobs.objects.check]

    def start(self) -> None:  # noqa: B027
        """Begin background work."""

    def stop(self) -> None:  # noqa: B027
        """End background work, after the last call has been answered."""


class RpcServer:
    """Serves one service, with health and reflection.

    Health is open to all, because Kubernetes's probes send no credential. "" and the service's
    own name say whether it can work, and "liveness" only that it answers.
    """

    def __init__(self, service: Service, settings: Settings, host: str, port: int) -> None:
        self._service = service
        self._names = ["", f"emenda.v1.{service.name.title()}Service"]
        self._stopping = threading.Event()
        self._server = grpc.server(
            ThreadPoolExecutor(_WORKERS, thread_name_prefix=service.name),
            interceptors=[_Gate(service.name, reveal(settings.internal_token))],
            options=_OPTIONS,
            maximum_concurrent_rpcs=8 * _WORKERS,
        )
        self._health = health.HealthServicer()
        self._set_health(_NOT_SERVING)
        self._health.set("liveness", _SERVING)
        service.add_to(self._server)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = [self._names[1], *service.also_serves, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)
        self.port = _listen(self._server, host, port, settings.tls_dir)
        self._servers = [self._server]
        if settings.health_port:  # the kubelet's probes cannot speak TLS
            self._servers.append(probed := grpc.server(ThreadPoolExecutor(2), options=_OPTIONS))
            health_pb2_grpc.add_HealthServicer_to_server(self._health, probed)
            _listen(probed, host, settings.health_port, None)

    def start(self) -> None:
        for server in self._servers:
            server.start()
        self._service.start()
        threading.Thread(target=self._watch, name="health", daemon=True).start()

    def stop(self) -> None:
        """Refuse new calls, let those in hand end, and stop."""
        self._stopping.set()
        self._health.enter_graceful_shutdown()
        for server in self._servers:
            server.stop(_GRACE_SECONDS).wait()
        self._service.stop()

    def _watch(self) -> None:
        while not self._stopping.is_set():
            try:
                for check in self._service.checks():
                    check()
            except Exception as error:
                _log.warning("not ready", extra={"service": self._service.name, "cause": error})
                self._set_health(_NOT_SERVING)
            else:
                self._set_health(_SERVING)
            self._stopping.wait(3)

    def _set_health(self, status: Any) -> None:
        _READY.labels(self._service.name).set(status == _SERVING)
        for name in self._names:
            self._health.set(name, status)


def _listen(server: grpc.Server, host: str, port: int, tls_dir: Path | None) -> int:
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    try:
        if tls_dir is None:
            return server.add_insecure_port(address)
        authority, key, certificate = read_tls(tls_dir)
        credentials = grpc.ssl_server_credentials([(key, certificate)], authority, True)
        return server.add_secure_port(address, credentials)
    except RuntimeError:
        doubt = "Is something else using it" + (", or a certificate wrong?" if tls_dir else "?")
        raise Conflict(f"Cannot listen on {address}. {doubt}") from None


class _Gate(grpc.ServerInterceptor):
    """Checks the credential, turns errors into statuses, and counts and logs each call."""

    def __init__(self, service: str, token: str) -> None:
        self._service = service
        self._credential = f"Bearer {token}".encode()

    def intercept_service(self, continuation: Any, details: grpc.HandlerCallDetails) -> Any:
        handler = continuation(details)
        if handler is None or details.method.startswith(f"/{health.SERVICE_NAME}/"):
            return handler
        method = details.method.rpartition("/")[2]
        shown = dict(details.invocation_metadata).get("authorization", "")
        if not hmac.compare_digest(str(shown).encode(), self._credential):
            _CALLS.labels(self._service, method, "UNAUTHENTICATED").inc()
            return grpc.stream_stream_rpc_method_handler(_refuse)
        if handler.unary_unary is None:
            return handler
        return grpc.unary_unary_rpc_method_handler(
            lambda request, context: self._call(method, handler.unary_unary, request, context),
            handler.request_deserializer,
            handler.response_serializer,
        )

    def _call(self, method: str, answer: Any, request: Any, context: Context) -> Any:
        began, code = time.perf_counter(), "OK"
        facts = {"service": self._service, "method": method}
        try:
            try:
                access.check_call(method, request, context.invocation_metadata())
                return answer(request, context)
            except tuple(ERRORS):
                raise
            except OSError as error:
                raise Unavailable(f"The {self._service} service: {error.strerror}.") from error
            except Exception as error:
                _log.exception("unexpected error", extra=facts)
                raise Failure(
                    f"The {self._service} service met an unexpected {type(error).__name__}. "
                    "Its log has the details."
                ) from error
        except tuple(ERRORS) as error:
            code = ERRORS[type(error)][0]
            context.set_trailing_metadata((WRITTEN_FOR_PEOPLE,))
            # A status travels in a header, which has a size limit.
            context.abort(grpc.StatusCode[code], str(error)[:700])
        finally:
            seconds = time.perf_counter() - began
            _CALLS.labels(self._service, method, code).inc()
            _SECONDS.labels(self._service, method).observe(seconds)
            polled = code == "OK" and method.startswith(("Get", "List", "Run", "Open", "Take"))
            facts |= {"code": code, "seconds": f"{seconds:.4f}"}
            _log.log(logging.DEBUG if polled else logging.INFO, "call", extra=facts)


def _refuse(_: object, context: Context) -> Any:
    context.abort(
        grpc.StatusCode.UNAUTHENTICATED, "The call lacks this installation's internal token."
    )
