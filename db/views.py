"""The documented views, as queries see them. Migrations create them."""

import sqlalchemy as sa

accounts = sa.table("accounts", sa.column("identity", sa.BigInteger), sa.column("site"), sa.column("username"))
links = sa.table(
    "links",
    *(sa.column(name, sa.BigInteger) for name in ("identity", "owner", "row", "run")),
    *(sa.column(name, sa.Text) for name in ("site", "handle", "username", "source", "address", "trust", "fault")),
)
