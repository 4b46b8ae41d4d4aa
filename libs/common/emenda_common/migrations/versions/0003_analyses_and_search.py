"""Analyses, search, and the lexicon that people edit."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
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
    op.add_column(
        "drawn", sa.Column("chosen", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column(
        "evaluations", sa.Column("withheld", sa.Integer(), nullable=False, server_default="0")
    )
    op.add_column("lexicons", sa.Column("record", sa.JSON(), nullable=True))
