"""The editor, accounts, raw text, and what corpora share or learn from."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "attempts",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "name", "key"),
    )
    op.create_table(
        "audit",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("status", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "key"),
    )
    op.create_index("audit_by_at", "audit", ["at"])
    op.create_index("audit_by_corpus_at", "audit", ["corpus", "at"])
    op.create_table(
        "credentials",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("corpus", "digest"),
    )
    op.create_index("credentials_by_user", "credentials", ["user"])
    op.create_table(
        "members",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "holder"),
    )
    op.create_index("members_by_holder", "members", ["holder"])
    op.create_table(
        "passwords",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("user", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "user"),
    )
    op.create_table(
        "publications",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "name"),
    )
    op.create_table(
        "run_parts",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("licence", sa.Text(), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "key", "kind", "name"),
    )
    op.create_table(
        "shared",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.Column("description", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "label"),
    )
    op.create_table(
        "users",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("admin", sa.Boolean(), nullable=False),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.Column("claims", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("signed_in_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("corpus", "id"),
    )
    op.create_index("users_by_name", "users", ["name"], unique=True)
    op.create_index("users_by_subject", "users", ["subject"], unique=True)
    op.create_table(
        "auxiliaries",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("licence", sa.Text(), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.Column("sentences", sa.Integer(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus"],
            ["corpora.corpus"],
        ),
        sa.PrimaryKeyConstraint("corpus", "name"),
    )
    op.create_table(
        "claims",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("annotator", sa.Text(), nullable=False),
        sa.Column("held_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("skipped", sa.Boolean(), nullable=False),
        sa.Column("pending", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["corpus", "sentence"],
            ["sentences.corpus", "sentences.number"],
        ),
        sa.PrimaryKeyConstraint("corpus", "sentence", "annotator"),
    )
    op.create_index(
        "claims_by_corpus_annotator_held_until", "claims", ["corpus", "annotator", "held_until"]
    )
    op.create_table(
        "flags",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Integer(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus", "sentence"],
            ["sentences.corpus", "sentences.number"],
        ),
        sa.PrimaryKeyConstraint("corpus", "sentence"),
    )
    op.create_table(
        "notes",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus", "sentence"],
            ["sentences.corpus", "sentences.number"],
        ),
        sa.PrimaryKeyConstraint("corpus", "sentence", "key"),
    )
    op.create_table(
        "stints",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("annotator", sa.Text(), nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus", "sentence"],
            ["sentences.corpus", "sentences.number"],
        ),
        sa.PrimaryKeyConstraint("corpus", "sentence", "key"),
    )
    op.add_column(
        "drawn", sa.Column("twice", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("drawn", sa.Column("readings", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("files", sa.Column("digest", sa.Text(), nullable=True))
    op.add_column("files", sa.Column("splitter", sa.String(), nullable=True))
    op.add_column(
        "revisions", sa.Column("aside", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("revisions", sa.Column("pinned", sa.Text(), nullable=True))
    op.add_column("revisions", sa.Column("stint", sa.Text(), nullable=True))
    op.add_column(
        "revisions", sa.Column("seconds", sa.Double(), nullable=False, server_default="0")
    )
    op.add_column("runs", sa.Column("treebank", sa.Text(), nullable=True))
    op.add_column("runs", sa.Column("seconds", sa.Double(), nullable=False, server_default="0"))
    op.add_column("runs", sa.Column("followed_at", sa.DateTime(timezone=True), nullable=True))
    op.add_column("runs", sa.Column("member", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("sentences", sa.Column("place", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("sentences", sa.Column("part", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("sentences", sa.Column("former_status", sa.Text(), nullable=True))
    op.add_column("sentences", sa.Column("successors", sa.Text(), nullable=True))
    op.create_index("sentences_by_corpus_place_part", "sentences", ["corpus", "place", "part"])
    op.execute("UPDATE sentences SET place = number")
