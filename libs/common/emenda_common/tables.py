"""What all tables share. Each service declares its own on `Table`.

Every row belongs to one corpus, names it in `corpus`, and is numbered within it. So a corpus can be
copied between installations without knowing what its tables mean.
"""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, DateTime, Dialect, MetaData, String, Text, TypeDecorator, event
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class UtcTime(TypeDecorator[datetime]):
    """SQLite forgets a time's zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class BlobType(TypeDecorator[str]):
    """Marks a column that refers to a blob."""

    impl = String
    cache_ok = True


def now() -> datetime:
    return datetime.now(UTC)


SHARED = "*"
"""Stands for the corpus in rows that are every corpus's, which a whole backup holds too. Rows that
must never leave the installation have an empty name there."""

Blob = Annotated[str, BlobType]
Created = Annotated[datetime, mapped_column(default=now)]
TextKey = Annotated[str, mapped_column(primary_key=True)]
NumberKey = Annotated[int, mapped_column(primary_key=True, autoincrement=False)]


class Table(DeclarativeBase):
    metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s"})
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        Blob: BlobType,
        datetime: UtcTime,
        dict[str, Any]: JSON,
    }

    corpus: Mapped[TextKey] = mapped_column(sort_order=-1)


class BlobReference(Table):
    """The blobs that a corpus needs, for backup and clean-up."""

    __tablename__ = "blob_references"

    blob: Mapped[TextKey]


class InstallationRow(Table):
    """One row, made with the tables. It belongs to no corpus, so no restore brings another."""

    __tablename__ = "installation"

    id: Mapped[str]
    created_at: Mapped[datetime]


def this_installation(session: Session) -> InstallationRow:
    return session.get_one(InstallationRow, "")


def insert_if_absent(session: Session, table: Any) -> Any:
    dialect: Any = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
    return dialect.insert(table).on_conflict_do_nothing()


@event.listens_for(Session, "before_flush")
def _record_references(session: Session, *_: object) -> None:
    """Record a blob in the transaction that first refers to it, so that none can be forgotten."""
    references = [
        {"corpus": row.corpus, "blob": blob}
        for row in (*session.new, *session.dirty)
        for column in row.__table__.columns
        if isinstance(column.type, BlobType) and (blob := getattr(row, column.name))
    ]
    if references:
        session.connection().execute(insert_if_absent(session, BlobReference), references)
