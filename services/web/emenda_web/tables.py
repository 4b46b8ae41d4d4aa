"""The web service's tables."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from emenda_common.tables import Created, Table, TextKey

SESSION, TOKEN, INVITATION = "session", "token", "invitation"
LOCK = "accounts"


class UserRow(Table):
    """Never deleted or renamed, because revisions give credit by name. `corpus` is `SHARED`."""

    __tablename__ = "users"
    __table_args__ = (Index(None, "name", unique=True), Index(None, "subject", unique=True))

    id: Mapped[TextKey]
    """Random, so that a corpus restored elsewhere lets no namesake in."""
    name: Mapped[str]
    subject: Mapped[str | None]
    """The provider and its ID for the person, unless the account is local."""
    admin: Mapped[bool] = mapped_column(default=False)
    disabled: Mapped[bool] = mapped_column(default=False)
    claims: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The `issuer` and the `groups` of the last sign-in at the provider."""
    created_at: Mapped[Created]
    signed_in_at: Mapped[datetime | None]


class PasswordRow(Table):
    """`corpus` is empty in this table and the next two, so no backup holds them."""

    __tablename__ = "passwords"

    user: Mapped[TextKey]
    hash: Mapped[str]


class CredentialRow(Table):
    """A sign-in, an API token or an invitation."""

    __tablename__ = "credentials"
    __table_args__ = (Index(None, "user"),)

    digest: Mapped[TextKey]
    """Of the secret, which only its holder has."""
    kind: Mapped[str]
    user: Mapped[str]
    """Empty for a sign-in with the installation's own token."""
    label: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Created]
    expires_at: Mapped[datetime | None]


class AttemptRow(Table):
    """A recent attempt at a password that has not succeeded."""

    __tablename__ = "attempts"

    name: Mapped[TextKey]
    key: Mapped[TextKey]
    at: Mapped[Created]


class MemberRow(Table):
    __tablename__ = "members"
    __table_args__ = (Index(None, "holder"),)

    holder: Mapped[TextKey]
    """A user's ID, or an issuer and one of its groups with a space between."""
    role: Mapped[str]


class AuditRow(Table):
    """Never changed or deleted. `corpus` is `SHARED` for what concerns no one corpus."""

    __tablename__ = "audit"
    __table_args__ = (Index(None, "corpus", "at"), Index(None, "at"))

    key: Mapped[TextKey]
    at: Mapped[Created]
    actor: Mapped[str]
    action: Mapped[str]
    details: Mapped[dict[str, Any]]
    status: Mapped[int]
