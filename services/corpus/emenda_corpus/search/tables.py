"""The tables of search: metadata, constructions and rewrites."""

from sqlalchemy.orm import Mapped, mapped_column

from emenda_common.tables import Blob, Created, NumberKey, Table, TextKey
from emenda_corpus.tables import belongs_to, in_corpus


class MetadataRow(Table):
    """One version of all that imported tables say of a corpus's documents."""

    __tablename__ = "document_metadata"
    __table_args__ = (in_corpus(),)

    number: Mapped[NumberKey]
    content: Mapped[Blob]
    created_at: Mapped[Created]


class ConstructionRow(Table):
    """A request that a corpus keeps under a title."""

    __tablename__ = "constructions"
    __table_args__ = (in_corpus(),)

    title: Mapped[TextKey]
    request: Mapped[str]


class RewriteRow(Table):
    __tablename__ = "rewrites"
    __table_args__ = (in_corpus(),)

    number: Mapped[NumberKey]
    rule: Mapped[str]
    annotator: Mapped[str]
    created_at: Mapped[Created]


class RewrittenRow(Table):
    """A sentence that a rewrite changed."""

    __tablename__ = "rewritten"
    __table_args__ = (belongs_to("rewrites", "rewrite"), belongs_to("sentences", "sentence"))

    rewrite: Mapped[NumberKey]
    sentence: Mapped[NumberKey]
    revision: Mapped[int]
    """The one that it made, which is based on the one that an undo puts back."""
    undone: Mapped[bool] = mapped_column(default=False)
