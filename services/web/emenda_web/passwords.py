"""Local accounts' passwords, and the limit on guessing them."""

import secrets
import threading
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from emenda_common.database import Database
from emenda_common.errors import TooMany, Unauthenticated
from emenda_common.tables import now
from emenda_treebank.errors import InputError
from emenda_treebank.sentence import compose
from emenda_web import accounts
from emenda_web.tables import LOCK, AttemptRow, PasswordRow, UserRow

MIN_LENGTH = 10
MAX_ATTEMPTS = 10
_WINDOW = timedelta(minutes=15)
_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # each hash takes 64 MB


def hashed(password: str) -> str:
    if len(password) < MIN_LENGTH:
        raise InputError(f"A password needs at least {MIN_LENGTH} characters.")
    with _hashing:
        return _hasher.hash(compose(password))


def store(session: Session, user: UserRow, password_hash: str) -> None:
    session.merge(PasswordRow(corpus="", user=user.id, hash=password_hash))
    session.execute(delete(AttemptRow).filter_by(name=user.name))


def verify(database: Database, name: str, password: str) -> UserRow:
    """An unknown name takes as long as a wrong password, and gets the same answers."""
    name = accounts.spelt(name).replace("\0", "")
    with database.write(LOCK) as session:  # counted first, so that guesses at once count too
        session.execute(delete(AttemptRow).where(AttemptRow.at < now() - _WINDOW))
        failed = select(func.count()).select_from(AttemptRow).filter_by(name=name)
        if (session.scalar(failed) or 0) >= MAX_ATTEMPTS:
            raise TooMany("There were too many wrong passwords. Try again in 15 minutes.")
        session.add(AttemptRow(corpus="", name=name, key=secrets.token_hex(8)))
        user = accounts.lookup(session, name)
        stored = session.get(PasswordRow, ("", user.id)) if user else None
    if not _matches(stored.hash if stored else _decoy(), password) or not user or user.disabled:
        raise Unauthenticated("The name or the password is wrong.")
    with database.write(LOCK) as session:
        session.execute(delete(AttemptRow).filter_by(name=name))
    return user


def _matches(password_hash: str, password: str) -> bool:
    try:
        with _hashing:
            return _hasher.verify(password_hash, compose(password))
    except VerifyMismatchError:
        return False


@cache
def _decoy() -> str:
    return hashed(secrets.token_urlsafe(32))
