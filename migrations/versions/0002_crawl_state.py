"""How far each crawl has come: pages visited, passes over listings, and hosts that asked for a pause."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "crawl_pages",
        sa.Column("key", ID, primary_key=True, autoincrement=False),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("visited_at", sa.DateTime, nullable=False),
        sa.Column("read", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "crawl_listings",
        sa.Column("key", ID, primary_key=True, autoincrement=False),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("cursor", sa.Text),
        sa.Column("lost", sa.JSON, nullable=False),
        sa.Column("whole", sa.Boolean, nullable=False),
    )
    op.create_table(
        "crawl_pauses",
        sa.Column("key", ID, primary_key=True, autoincrement=False),
        sa.Column("until", sa.DateTime, nullable=False),
    )


def downgrade() -> None:
    for table in ("crawl_pauses", "crawl_listings", "crawl_pages"):
        op.drop_table(table)
