"""The model store and its decisions."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "models",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("recipe", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("dataset", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("promotion", sa.Integer),
        sa.Column("promoted_by", sa.Text),
        sa.Column("awaits_refit", sa.Boolean, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("card", sa.JSON, nullable=False),
        sa.Column("accounts", sa.LargeBinary),
        sa.Column("file", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "decisions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("decided_at", sa.DateTime, nullable=False),
        sa.Column("decided_by", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("model_id", sa.Integer),
        sa.Column("previous_id", sa.Integer),
        sa.Column("digest", sa.Text),
        sa.Column("links_version", sa.BigInteger),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("figures", sa.JSON),
        sqlite_autoincrement=True,
    )
