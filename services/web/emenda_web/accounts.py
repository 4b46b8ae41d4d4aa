"""People's accounts: making, finding and disabling them."""

import re
import secrets
from collections.abc import Sequence
from itertools import count
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from emenda_common.errors import Conflict, Forbidden, NotFound
from emenda_common.tables import SHARED, now
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import fold
from emenda_web.tables import CredentialRow, UserRow

OWNER = "administrator"
"""The name of whoever holds the installation's own token."""
_NAME = re.compile(r"[^\W_][\w.@+-]{0,79}")


def spelt(name: str) -> str:
    return fold(name.strip())


def lookup(session: Session, name: str) -> UserRow | None:
    if not _NAME.fullmatch(spelt(name)):
        return None
    return session.scalar(select(UserRow).filter_by(name=spelt(name)))


def find_user(session: Session, name: str) -> UserRow:
    if (user := lookup(session, name)) is None:
        raise NotFound(f"There is no user {name!r}. They may have to sign in once first.")
    return user


def add_user(session: Session, name: str, *, admin: bool) -> UserRow:
    if not _NAME.fullmatch(spelt(name)):
        raise InputError("A user's name has up to 80 letters, digits and . _ - + @, and no space.")
    if _is_taken(session, name):
        raise Conflict(f"The name {spelt(name)} is taken.")
    session.add(
        user := UserRow(corpus=SHARED, id=secrets.token_hex(16), name=spelt(name), admin=admin)
    )
    session.flush()
    return user


def from_provider(
    session: Session, issuer: str, subject: str, wanted: str, groups: Sequence[str]
) -> UserRow:
    """A name at the provider never takes over an account here: only the subject identifies."""
    identity = f"{issuer} {subject}"
    if (user := session.scalar(select(UserRow).filter_by(subject=identity))) is None:
        stem = re.sub(r"[^\w.@+-]+", "-", spelt(wanted)).strip("_.@+-")[:70] or "user"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        user = add_user(session, next(n for n in names if not _is_taken(session, n)), admin=False)
        user.subject = identity
    if user.disabled:
        raise Forbidden("Your account is disabled. Ask an administrator.")
    user.claims, user.signed_in_at = {"issuer": issuer, "groups": sorted(set(groups))}, now()
    return user


def change_user(session: Session, user: UserRow, admin: bool | None, disabled: bool | None) -> None:
    user.admin = user.admin if admin is None else admin
    user.disabled = user.disabled if disabled is None else disabled
    if disabled:
        session.execute(delete(CredentialRow).filter_by(user=user.id))


def view(user: UserRow) -> dict[str, Any]:
    return {
        "name": user.name,
        "local": user.subject is None,
        "admin": user.admin,
        "disabled": user.disabled,
        "groups": user.claims.get("groups", []),
        "signed_in_at": user.signed_in_at,
    }


def _is_taken(session: Session, name: str) -> bool:
    return spelt(name) == OWNER or lookup(session, name) is not None
