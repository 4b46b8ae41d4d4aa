"""Analyses, search, and the lexicon that people edit."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column(
        "drawn", sa.Column("chosen", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column(
        "evaluations", sa.Column("withheld", sa.Integer(), nullable=False, server_default="0")
    )
