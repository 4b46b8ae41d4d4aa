"""The web application, put together."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote, urlencode

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware

from emenda_common import access
from emenda_common.errors import ERRORS, Forbidden, NotFound
from emenda_web import (
    account_api,
    analysis_api,
    analysis_pages,
    audit,
    auxiliary_api,
    corpus_api,
    editor_api,
    lexicon_api,
    lexicon_page,
    model_api,
    pages,
    release_api,
    round_api,
    search_api,
    search_page,
    sign_in,
    team_api,
    udpipe_api,
    upkeep_api,
)
from emenda_web.backend import Backend
from emenda_web.door import UDPIPE, refusal
from emenda_web.rendering import page

API = "/api/v1"
_APIS = (
    corpus_api,
    round_api,
    model_api,
    auxiliary_api,
    analysis_api,
    editor_api,
    search_api,
    lexicon_api,
    release_api,
    team_api,
    account_api,
    upkeep_api,
)


def create_app(backend: Backend) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="Emenda",
        version=version("emenda"),
        dependencies=[Depends(_guard)],
        openapi_url=None,
        docs_url=None,
        redoc_url=None,
    )
    app.state.backend = backend
    for api in _APIS:
        app.include_router(api.router, prefix=API)
    for door in (pages, analysis_pages, lexicon_page, search_page, sign_in, udpipe_api):
        app.include_router(door.router)
    app.add_api_route(f"{API}/openapi.json", _openapi, name="openapi", include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"), "static")
    app.add_api_route("/healthz", _alive, name="alive", include_in_schema=False)
    app.add_api_route("/metrics", _metrics, name="metrics", include_in_schema=False)
    for error, (_, status) in ERRORS.items():
        app.add_exception_handler(error, partial(_explain, status))
    app.add_exception_handler(HTTPException, partial(_explain, 0))
    app.add_exception_handler(RequestValidationError, partial(_explain, 400))
    app.add_exception_handler(UnicodeEncodeError, partial(_explain, 400))
    app.add_exception_handler(OSError, partial(_explain, 503))
    app.add_exception_handler(Exception, partial(_explain, 500))
    if backend.provider:  # holds the state of a sign-in while the person is at the provider
        app.add_middleware(
            SessionMiddleware,
            secret_key=backend.credentials.token,
            session_cookie="emenda_sign_in",
            path="/sign-in",
            max_age=900,
            https_only=backend.public_url.startswith("https"),
        )
    return app


async def _guard(request: Request) -> None:
    try:
        access.check_route(access.ACTOR.get(), request.scope["route"].name, request.path_params)
    except (Forbidden, NotFound):
        audit.remark(request)
        raise


def _openapi(request: Request) -> Response:
    return JSONResponse(request.app.openapi())


async def _alive() -> dict[str, str]:
    """The door stays open while other services are down, so that it can say which."""
    return {"status": "ok"}


def _metrics() -> Response:
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)


async def _explain(status: int, request: Request, error: Exception) -> Response:
    message = str(error)
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        message = f"{first['loc'][-1]}: {first['msg']}."
    elif isinstance(error, UnicodeEncodeError):
        message = "The text holds half of a character."
    elif isinstance(error, OSError):
        message = f"The web service: {error.strerror}."
    elif type(error) not in ERRORS:  # the server logs it once this is sent
        message = "The web service met an unexpected error. Its log has the details."
    path = request.scope["path"]
    if path in UDPIPE:
        return refusal(status, message, plain=True)
    if path.startswith((API, "/metrics")) or request.method != "GET":
        return refusal(status, message)
    if status == 401 and not path.startswith("/sign-in"):
        onward = f"{quote(path)}?{request.url.query}".removesuffix("?")
        return RedirectResponse(f"/sign-in?{urlencode({'next': onward})}", 303)
    return page(request, "error", status, message=message)
