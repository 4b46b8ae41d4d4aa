"""Sign-ins, API tokens and invitations, and the person that each stands for."""

import hashlib
import hmac
import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from emenda_common.access import Actor, Rank
from emenda_common.database import Database
from emenda_common.settings import Settings
from emenda_common.tables import SHARED, now
from emenda_web.accounts import OWNER
from emenda_web.tables import SESSION, TOKEN, CredentialRow, MemberRow, UserRow

LOCAL_SESSION = timedelta(days=30)
PROVIDER_SESSION = timedelta(hours=12)
INVITATION_LASTS = timedelta(days=7)
GROUPS_LAST = timedelta(days=30)
"""The provider is heard only at sign-in, so a person who has left must lose their tokens by age."""

THE_OWNER = Actor(OWNER, admin=True)


def same(shown: str, secret: str) -> bool:
    return hmac.compare_digest(shown.encode(), secret.encode())


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def group_holder(issuer: str, group: str) -> str:
    return f"{issuer.rstrip('/')} {group}"


class Credentials:
    def __init__(self, database: Database, settings: Settings, token: str) -> None:
        self._database = database
        self._settings = settings
        self.token = token

    def issue(
        self,
        session: Session,
        kind: str,
        user: UserRow | None,
        lasts: timedelta | None,
        label: str = "",
    ) -> str:
        """Without a `user`, a sign-in for the owner, which ends when the token is changed."""
        session.execute(delete(CredentialRow).where(CredentialRow.expires_at < now()))
        secret = f"emenda-{secrets.token_urlsafe(32)}"
        session.add(
            CredentialRow(
                corpus="",
                digest=digest_of(secret),
                kind=kind,
                user=user.id if user else "",
                label=label if user else self._seal(secret),
                expires_at=lasts and now() + lasts,
            )
        )
        return secret

    def actor(self, secret: str, kind: str) -> Actor | None:
        """Read afresh for every request, so that a revocation holds at once on every replica."""
        if kind == TOKEN and same(secret, self.token):
            return THE_OWNER
        with self._database.read() as session:
            if (row := find(session, secret, kind)) is None:
                return None
            if not row.user:
                return (
                    THE_OWNER if kind == SESSION and same(row.label, self._seal(secret)) else None
                )
            user = session.get(UserRow, (SHARED, row.user))
            return self._actor_of(session, user) if user and not user.disabled else None

    def _actor_of(self, session: Session, user: UserRow) -> Actor | None:
        groups: list[str] = []
        if user.subject:
            current = user.claims.get("issuer") == self._settings.oidc_issuer
            if not (current and user.signed_in_at and now() - user.signed_in_at < GROUPS_LAST):
                return None
            groups = user.claims["groups"]
        holders = [user.id, *(group_holder(user.claims["issuer"], each) for each in groups)]
        roles: dict[str, Rank] = {}
        for member in session.scalars(select(MemberRow).where(MemberRow.holder.in_(holders))):
            rank = Rank[member.role.upper()]
            roles[member.corpus] = max(rank, roles.get(member.corpus, rank))
        return Actor(user.name, user.admin or self._settings.oidc_admin_group in groups, roles)

    def _seal(self, secret: str) -> str:
        return hmac.new(self.token.encode(), secret.encode(), "sha256").hexdigest()


def find(session: Session, secret: str, kind: str) -> CredentialRow | None:
    row = session.get(CredentialRow, ("", digest_of(secret)))
    live = row and row.kind == kind and (row.expires_at is None or row.expires_at > now())
    return row if live else None
