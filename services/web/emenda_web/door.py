"""What every request passes before its body is read: who is asking, the limits and the headers."""

import logging
import re
import time

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import Counter, Histogram
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from emenda_common.access import ACTOR, Actor
from emenda_common.errors import Unavailable
from emenda_web import audit
from emenda_web.backend import Backend
from emenda_web.tables import SESSION, TOKEN

COOKIE = "emenda"
FROM_A_PAGE = "x-emenda-page"
UDPIPE = ("/models", "/process")
"""Any site may call these, so a cookie counts for nothing there."""
MAX_TEXT_BYTES = 16 << 20
_STATIC = ("/static/", "/healthz")
# Any other route would read a whole body into memory.
_FOR_FILES = re.compile(
    r"/api/v1/(shared/[^/]+|corpora/[^/]+/(sentences|corrections|lexicon|models|transcription|base"
    r"|documents|comparison|(auxiliary|word-lists)/[^/]+))"
)
_RESTORE = "/api/v1/restore"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; "
    "img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_MAX_PLAIN_BYTES = 1 << 20
_log = logging.getLogger("emenda.web")
_REQUESTS = Counter("emenda_http_requests", "Requests answered.", ["route", "status"])
_SECONDS = Histogram(
    "emenda_http_duration_seconds",
    "Time to begin an answer.",
    ["route"],
    buckets=(0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600),
)


def refusal(status: int, message: str, *, plain: bool = False) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}.get(status)
    if plain:  # as UDPipe's clients expect
        return PlainTextResponse(f"{message}\n", status, headers)
    return JSONResponse({"error": message}, status, headers)


def _record(route: str, method: str, status: int, seconds: float) -> None:
    _REQUESTS.labels(route, status).inc()
    _SECONDS.labels(route).observe(seconds)
    quiet = method == "GET" and status < 400
    facts = {"route": route, "status": status, "seconds": round(seconds, 4)}
    _log.log(logging.DEBUG if quiet else logging.INFO, "request", extra=facts)


class Door:
    """Finds out who is asking. Whether they may is for `emenda_common.access` to say.

    A browser's cookie changes nothing unless the request has a header that only Emenda's own pages
    can set, so another site cannot make it act.
    """

    def __init__(self, backend: Backend, max_upload_mb: int) -> None:
        self._backend = backend
        self._max_upload_mb = max_upload_mb

    def around(self, app: ASGIApp) -> ASGIApp:
        """Plain ASGI: Starlette's simpler middleware would end a broken download as if whole."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            began, request, actor = time.perf_counter(), Request(scope), None
            scope.setdefault("state", {})

            async def answer(message: Message) -> None:
                if message["type"] == "http.response.start":
                    # The route's name, never its URL: that holds people's text, or a token.
                    route, status = getattr(scope.get("route"), "name", "none"), message["status"]
                    if audit.is_due(request, route, actor, status):
                        database = self._backend.database
                        await run_in_threadpool(
                            audit.record, database, request, route, actor, status
                        )
                    headers = MutableHeaders(scope=message)
                    headers.update(_HEADERS)
                    if scope["path"].startswith(_STATIC):
                        headers["Cache-Control"] = "no-cache"
                    if scope["path"] in UDPIPE:
                        headers["Access-Control-Allow-Origin"] = "*"
                    _record(route, scope["method"], status, time.perf_counter() - began)
                await send(message)

            try:
                actor = await self._actor(request)
                stop = self._stop(request, actor)
            except Unavailable as error:
                stop = refusal(503, str(error))
            ACTOR.set(actor)
            await (stop or app)(scope, receive, answer)

        return guarded

    async def _actor(self, request: Request) -> Actor | None:
        credentials, shown = self._backend.credentials, request.headers.get("authorization", "")
        if shown.startswith("Bearer "):
            secret, kind = shown.removeprefix("Bearer "), TOKEN
        elif request.scope["path"] in UDPIPE:
            return None
        else:
            secret, kind = request.cookies.get(COOKIE, ""), SESSION
        if not secret or request.scope["path"].startswith(_STATIC):
            return None
        return await run_in_threadpool(credentials.actor, secret, kind)

    def _stop(self, request: Request, actor: Actor | None) -> Response | None:
        path, headers = request.scope["path"], request.headers
        bearer = headers.get("authorization", "").startswith("Bearer ")
        if actor is None and path.startswith("/api/"):
            return refusal(401, "The access token is missing or wrong. Set EMENDA_TOKEN.")
        if request.method not in ("GET", "HEAD") and not (
            bearer or FROM_A_PAGE in headers or path in UDPIPE
        ):
            return refusal(403, "The request did not come from one of Emenda's pages.")
        if "\0" in path or b"%00" in request.scope["query_string"]:
            return refusal(400, "The address holds a null character.")
        if "transfer-encoding" in headers:
            return refusal(411, "Send the body with a Content-Length.")
        if actor and actor.admin and path == _RESTORE:  # a backup is as large as what it holds
            return None
        member = actor and (actor.admin or actor.roles)
        upload = (
            member
            and request.method == "POST"
            and headers.get("content-type", "").startswith("multipart/")
        )
        limit = (
            self._max_upload_mb << 20 if upload and _FOR_FILES.fullmatch(path) else _MAX_PLAIN_BYTES
        )
        limit = MAX_TEXT_BYTES if member and path in UDPIPE else limit
        if int(headers.get("content-length", 0)) > limit:
            cause = f"The request is over {limit >> 20:,} MB. Send it in parts."
            return refusal(413, cause, plain=path in UDPIPE)
        return None
