"""The part of the documented views that the program itself reads. Migrations create them."""

import sqlalchemy as sa

links = sa.table("links", sa.column("owner", sa.BigInteger), sa.column("account", sa.BigInteger), sa.column("trust"))
