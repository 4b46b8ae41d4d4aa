"""The ways in and out: a password, an invitation, the provider, or the installation's token."""

import re
from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, RedirectResponse
from sqlalchemy import delete
from sqlalchemy.orm import Session

from emenda_common.errors import NotFound, Unauthenticated
from emenda_common.tables import SHARED, now
from emenda_web import accounts, audit, credentials, passwords
from emenda_web.backend import Back, Backend
from emenda_web.door import COOKIE
from emenda_web.rendering import page
from emenda_web.tables import INVITATION, LOCK, SESSION, TOKEN, CredentialRow, UserRow

router = APIRouter(include_in_schema=False)
_Text = Annotated[str, Body(embed=True, max_length=1000)]


@router.get("/sign-in")
def sign_in_page(
    request: Request, back: Back, token: str | None = None, next: str = "/"
) -> Response:
    facts: dict[str, Any] = {"next": _own_page(next), "provider": back.provider is not None}
    if token is None:
        return page(request, "sign-in", **facts)
    if not credentials.same(token.strip(), back.credentials.token):
        return page(request, "sign-in", 401, wrong=True, **facts)
    with back.database.write(LOCK) as session:
        return _admit(request, back, session, None, RedirectResponse(facts["next"], 303))


@router.post("/sign-in")
def sign_in(
    request: Request, back: Back, name: _Text = "", password: _Text = "", token: _Text = ""
) -> Response:
    user = None
    if not token:
        with back.database.read() as session:
            if known := accounts.lookup(session, name):
                audit.remark(request, actor=known.name)
        user = passwords.verify(back.database, name, password)
    elif not credentials.same(token.strip(), back.credentials.token):
        raise Unauthenticated("That is not this installation's token.")
    with back.database.write(LOCK) as session:
        user = user and accounts.find_user(session, user.name)
        return _admit(request, back, session, user, JSONResponse({}))


@router.get("/sign-in/provider")
async def sign_in_with_provider(request: Request, back: Back, next: str = "/") -> Response:
    if back.provider is None:
        raise NotFound("This installation has no sign-in provider.")
    request.session["next"] = _own_page(next)
    return await back.provider.begin(request)


@router.get("/sign-in/return")
async def return_from_provider(request: Request, back: Back) -> Response:
    if (provider := back.provider) is None:
        raise NotFound("This installation has no sign-in provider.")
    identity = await provider.finish(request)

    def admit() -> Response:
        with back.database.write(LOCK) as session:
            user = accounts.from_provider(session, provider.issuer, *identity)
            onward = RedirectResponse(request.session.pop("next", "/"), 303)
            return _admit(request, back, session, user, onward)

    return await run_in_threadpool(admit)


@router.get("/invitation")
def invitation_page(request: Request) -> Response:
    """The secret follows a `#`, so that it reaches no log."""
    return page(request, "invitation", shortest=passwords.MIN_LENGTH)


@router.post("/invitation")
def accept_invitation(request: Request, back: Back, invitation: _Text, password: _Text) -> Response:
    def invited(session: Session) -> UserRow:
        if (row := credentials.find(session, invitation, INVITATION)) is None:
            raise Unauthenticated(
                "The link is used or too old. Ask an administrator for a new one."
            )
        return session.get_one(UserRow, (SHARED, row.user))

    with back.database.read() as session:
        invited(session)  # before the cost of a hash
    password_hash = passwords.hashed(password)
    with back.database.write(LOCK) as session:
        passwords.store(session, user := invited(session), password_hash)
        others = delete(CredentialRow).filter_by(user=user.id).where(CredentialRow.kind != TOKEN)
        session.execute(others)
        return _admit(request, back, session, user, JSONResponse({"name": user.name}))


@router.post("/sign-out")
def sign_out(request: Request, back: Back) -> Response:
    digest = credentials.digest_of(request.cookies.get(COOKIE, ""))
    with back.database.write(LOCK) as session:
        session.execute(delete(CredentialRow).filter_by(digest=digest))
    response = JSONResponse({})
    response.delete_cookie(COOKIE)
    return response


def _admit(
    request: Request, back: Backend, session: Session, user: UserRow | None, response: Response
) -> Response:
    lasts: timedelta = (
        credentials.PROVIDER_SESSION if user and user.subject else credentials.LOCAL_SESSION
    )
    if user:
        user.signed_in_at = now()
    audit.remark(request, actor=user.name if user else accounts.OWNER)
    schemes = (request.url.scheme, request.headers.get("x-forwarded-proto"), back.public_url[:5])
    response.set_cookie(
        COOKIE,
        back.credentials.issue(session, SESSION, user, lasts),
        int(lasts.total_seconds()),
        httponly=True,
        samesite="lax",
        secure="https" in schemes,
    )
    return response


def _own_page(path: str) -> str:
    return path if re.fullmatch(r"/(?![/\\])[!-~]{0,1500}", path) else "/"
