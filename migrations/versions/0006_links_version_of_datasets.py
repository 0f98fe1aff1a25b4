"""The state of the links from which a dataset was built."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("datasets", sa.Column("links_version", sa.BigInteger))


def downgrade() -> None:
    op.drop_column("datasets", "links_version")
