"""Runs the web application on a thread of its own."""

import logging
import socket
import threading
import time
from typing import TYPE_CHECKING

import uvicorn

from emenda_common.blobs import BlobStore
from emenda_common.collection import collect
from emenda_common.database import Database
from emenda_common.errors import Conflict, Failure, Unavailable
from emenda_common.rpc_client import Services
from emenda_common.settings import Settings
from emenda_treebank.errors import InputError
from emenda_web.app import create_app
from emenda_web.backend import Backend
from emenda_web.credentials import Credentials
from emenda_web.door import Door

if TYPE_CHECKING:
    from emenda_web.provider import Provider

_log = logging.getLogger("emenda.web")
_SWEEP_SECONDS = 3600
_SETTLING_SECONDS = 20  # so that a short command does not look through the whole store


def _provider(settings: Settings) -> "Provider | None":
    if not settings.oidc_issuer:
        return None
    if not settings.public_url:
        raise InputError("EMENDA_OIDC_ISSUER needs EMENDA_PUBLIC_URL, to which people come back.")
    from emenda_web.provider import Provider  # slow to import

    return Provider(settings)


class WebServer:
    def __init__(self, settings: Settings, token: str, host: str, port: int) -> None:
        database = Database.from_settings(settings)
        self._backend = Backend(
            Services(settings),
            BlobStore.from_settings(settings),
            database,
            Credentials(database, settings, token),
            _provider(settings),
            (settings.public_url or "").rstrip("/"),
        )
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            self._socket = socket.create_server((host, port), family=family)
        except OSError as error:
            raise Conflict(
                f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port."
            ) from None
        # Accepted sockets inherit this. Without it, each small answer waits 40 ms.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = self._socket.getsockname()[1]
        app = Door(self._backend, settings.max_upload_mb).around(create_app(self._backend))
        self._server = uvicorn.Server(
            uvicorn.Config(
                app,
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=20,
            )
        )
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), name="web", daemon=True
        )
        self._stopping = threading.Event()

    def start(self) -> None:
        self._thread.start()
        threading.Thread(target=self._sweep, name="sweep", daemon=True).start()
        while not self._server.started:
            if not self._thread.is_alive():
                raise Failure("The web server did not start. The log has the details.")
            time.sleep(0.005)

    def stop(self) -> None:
        """Refuse new requests, let those in hand end, and stop."""
        self._stopping.set()
        self._server.should_exit = True
        self._thread.join()
        self._backend.services.close()
        self._backend.database.close()

    def _sweep(self) -> None:
        while not self._stopping.is_set():
            try:
                self._backend.blobs.sweep()
                if not self._stopping.wait(_SETTLING_SECONDS):
                    collect(self._backend.database, self._backend.blobs.objects)
            except (Failure, Unavailable) as error:
                _log.warning("cannot delete unused blobs", extra={"cause": error})
            self._stopping.wait(_SWEEP_SECONDS)
