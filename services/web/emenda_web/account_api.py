"""The HTTP API for one's own account and, for administrators, everyone's."""

from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict, NotFound
from emenda_web import accounts, audit, credentials, passwords
from emenda_web.backend import Back, Backend, Me
from emenda_web.door import COOKIE
from emenda_web.tables import INVITATION, LOCK, SESSION, TOKEN, CredentialRow, UserRow

router = APIRouter(tags=["accounts"])
_Password = Annotated[str, Body(embed=True, max_length=1000)]
_ID_LENGTH = 12


@router.get("/me")
def get_me(me: Me) -> dict[str, Any]:
    roles = {corpus: rank.name.lower() for corpus, rank in sorted(me.roles.items())}
    return {
        "name": me.name,
        "admin": me.admin,
        "roles": roles,
        "account": me.name != accounts.OWNER,
    }


@router.put("/me/password")
def change_password(
    request: Request, back: Back, me: Me, current: _Password, password: _Password
) -> dict[str, Any]:
    """Ends one's other sign-ins."""
    user = passwords.verify(back.database, me.name, current)
    password_hash = passwords.hashed(password)
    own = credentials.digest_of(request.cookies.get(COOKIE, ""))
    with back.database.write(LOCK) as session:
        passwords.store(session, user, password_hash)
        others = delete(CredentialRow).filter_by(user=user.id, kind=SESSION)
        session.execute(others.where(CredentialRow.digest != own))
    return {}


@router.get("/me/tokens")
def list_tokens(back: Back, me: Me) -> dict[str, Any]:
    with back.database.read() as session:
        user = accounts.lookup(session, me.name)
        query = select(CredentialRow).filter_by(user=user.id if user else "", kind=TOKEN)
        rows = session.scalars(query.order_by(CredentialRow.created_at)).all()
    facts = ("label", "created_at", "expires_at")
    return {
        "tokens": [
            {"id": row.digest[:_ID_LENGTH], **{name: getattr(row, name) for name in facts}}
            for row in rows
        ]
    }


@router.post("/me/tokens")
def create_token(
    back: Back,
    me: Me,
    label: Annotated[str, Query(min_length=1, max_length=100)],
    days: Annotated[int, Query(ge=1, le=3650)] = 365,
) -> dict[str, Any]:
    """The token has its maker's roles, and is shown only this once."""
    if me.name == accounts.OWNER:
        raise Conflict("A token belongs to an account. Make one, and sign in with it.")
    with back.database.write(LOCK) as session:
        user = accounts.find_user(session, me.name)
        token = back.credentials.issue(session, TOKEN, user, timedelta(days), label)
    return {"id": credentials.digest_of(token)[:_ID_LENGTH], "token": token}


@router.delete("/me/tokens/{id}")
def revoke_token(back: Back, me: Me, id: str) -> dict[str, Any]:
    with back.database.write(LOCK) as session:
        user = accounts.lookup(session, me.name)
        query = select(CredentialRow).filter_by(user=user.id if user else "", kind=TOKEN)
        for row in session.scalars(query):
            if row.digest[:_ID_LENGTH] == id:
                session.delete(row)
                return {}
    raise NotFound(f"You have no token {id!r}.")


@router.get("/users")
def list_users(back: Back) -> dict[str, Any]:
    with back.database.read() as session:
        users = session.scalars(select(UserRow).order_by(UserRow.name))
        return {"users": [accounts.view(user) for user in users]}


@router.post("/users")
def add_user(request: Request, back: Back, user: str, admin: bool = False) -> dict[str, Any]:
    """Makes a local account with no access to any corpus, and a link to choose its password."""
    with back.database.write(LOCK) as session:
        return _invited(request, back, session, accounts.add_user(session, user, admin=admin))


@router.patch("/users/{user}")
def change_user(
    back: Back, user: str, admin: bool | None = None, disabled: bool | None = None
) -> dict[str, Any]:
    """Disabling ends the person's sign-ins and tokens. Their work keeps their name."""
    with back.database.write(LOCK) as session:
        accounts.change_user(session, row := accounts.find_user(session, user), admin, disabled)
        return accounts.view(row)


@router.post("/users/{user}/invitation")
def invite_user(request: Request, back: Back, user: str) -> dict[str, Any]:
    """A new link to choose a password."""
    with back.database.write(LOCK) as session:
        row = accounts.find_user(session, user)
        if row.subject or row.disabled:
            raise Conflict(f"{row.name} is disabled, or signs in at the provider.")
        return _invited(request, back, session, row)


@router.get("/audit")
def list_audit(back: Back, offset: Annotated[int, Query(ge=0, lt=2**31)] = 0) -> dict[str, Any]:
    """A hundred entries, the latest first."""
    return {"entries": audit.entries(back.database, None, offset)}


def _invited(request: Request, back: Backend, session: Session, user: UserRow) -> dict[str, Any]:
    session.execute(delete(CredentialRow).filter_by(user=user.id, kind=INVITATION))
    secret = back.credentials.issue(session, INVITATION, user, credentials.INVITATION_LASTS)
    address = back.public_url or str(request.base_url).rstrip("/")
    return accounts.view(user) | {"link": f"{address}/invitation#{secret}"}
