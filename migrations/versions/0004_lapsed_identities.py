"""The id of an identity whose links have all stopped counting, kept for the day on which they count again."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("targets", sa.Column("lapsed", sa.BigInteger))
    filled = sa.text("lapsed IS NOT NULL")
    op.create_index("ix_targets_lapsed", "targets", ["lapsed"], sqlite_where=filled, postgresql_where=filled)


def downgrade() -> None:
    op.drop_index("ix_targets_lapsed", "targets")
    op.drop_column("targets", "lapsed")
