"""Analyses, search, and the lexicon that people edit."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "folds",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("validation", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("predictions", sa.String(), nullable=False),
        sa.Column("confidence", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "validation", "number"),
    )
    op.create_table(
        "interims",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("round", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("words", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.Column("replaced", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("corpus", "round", "words"),
    )
    op.create_table(
        "rechecks",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("sentence", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("accepted_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("corpus", "sentence"),
    )
    op.create_table(
        "validations",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("queued_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("snapshot", sa.String(), nullable=False),
        sa.Column("folds", sa.Integer(), nullable=False),
        sa.Column("run", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("corpus", "number"),
    )
    op.create_table(
        "constructions",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus"],
            ["corpora.corpus"],
        ),
        sa.PrimaryKeyConstraint("corpus", "title"),
    )
    op.create_table(
        "document_metadata",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus"],
            ["corpora.corpus"],
        ),
        sa.PrimaryKeyConstraint("corpus", "number"),
    )
    op.create_table(
        "lexicon_removals",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus"],
            ["corpora.corpus"],
        ),
        sa.PrimaryKeyConstraint("corpus", "key"),
    )
    op.create_table(
        "rewrites",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("annotator", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus"],
            ["corpora.corpus"],
        ),
        sa.PrimaryKeyConstraint("corpus", "number"),
    )
    op.create_table(
        "word_lists",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus"],
            ["corpora.corpus"],
        ),
        sa.PrimaryKeyConstraint("corpus", "name"),
    )
    op.create_table(
        "rewritten",
        sa.Column("corpus", sa.Text(), nullable=False),
        sa.Column("rewrite", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("sentence", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["corpus", "rewrite"],
            ["rewrites.corpus", "rewrites.number"],
        ),
        sa.ForeignKeyConstraint(
            ["corpus", "sentence"],
            ["sentences.corpus", "sentences.number"],
        ),
        sa.PrimaryKeyConstraint("corpus", "rewrite", "sentence"),
    )
    op.add_column(
        "drawn", sa.Column("chosen", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column(
        "drawn", sa.Column("unseen", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column(
        "evaluations", sa.Column("withheld", sa.Integer(), nullable=False, server_default="0")
    )
    op.add_column("lexicons", sa.Column("record", sa.JSON(), nullable=True))
    op.add_column(
        "runs", sa.Column("passing", sa.Boolean(), nullable=False, server_default=sa.false())
    )
