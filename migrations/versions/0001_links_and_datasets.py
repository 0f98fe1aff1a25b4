"""Links, identities, corrections and datasets, and the views over them."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

VIEWS = {
    "accounts": """
        SELECT identity, site, username FROM targets WHERE identity IS NOT NULL
    """,
    "links": """
        SELECT t.identity, t.site, t.handle, t.username, c.target_id AS account, c.owner_id AS owner,
            o.source, o.address, o."row", o.host, c.run_id AS run, o.last_seen,
            CASE WHEN c.trust = 'declared' AND o.self_id IS NOT NULL AND EXISTS (
                SELECT 1 FROM owners other JOIN claims back ON back.owner_id = other.id
                WHERE other.self_id = c.target_id AND back.target_id = o.self_id
                    AND COALESCE(back.fault, '') NOT IN ('retracted', 'excluded')
            ) THEN 'verified' ELSE c.trust END AS trust,
            c.fault
        FROM claims c JOIN targets t ON t.id = c.target_id JOIN owners o ON o.id = c.owner_id
        WHERE t.username IS NOT NULL
    """,
    "leads": """
        SELECT t.handle AS url, c.owner_id AS owner, o.source, o.address, c.run_id AS run
        FROM claims c JOIN targets t ON t.id = c.target_id JOIN owners o ON o.id = c.owner_id
        WHERE t.username IS NULL AND c.fault IS NULL
    """,
}


def upgrade() -> None:
    _create_runs()
    _create_links()
    _create_corrections()
    _create_datasets()
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def downgrade() -> None:
    for name in VIEWS:
        op.execute(f"DROP VIEW {name}")
    for table in ("dataset_parts", "datasets", "tombstones", "exclusions", "aliases", "unsettled"):
        op.drop_table(table)
    for table in ("claims", "owners", "targets", "drops", "runs", "ledger"):
        op.drop_table(table)


def _create_runs() -> None:
    ledger = op.create_table(
        "ledger",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("secret", sa.LargeBinary, nullable=False),
        sa.Column("last_identity", sa.BigInteger, nullable=False),
        sa.Column("links_version", sa.BigInteger, nullable=False),
    )
    op.bulk_insert(ledger, [{"id": 1, "secret": secrets.token_bytes(32), "last_identity": 0, "links_version": 0}])
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("input", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("counts", sa.JSON, nullable=False),
    )
    op.create_table(
        "drops",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("reason", sa.Text, primary_key=True),
        sa.Column("count", sa.BigInteger, nullable=False),
    )


def _create_links() -> None:
    op.create_table(
        "targets",
        sa.Column("id", ID, primary_key=True, autoincrement=False),
        sa.Column("site", sa.Text, nullable=False),
        sa.Column("handle", sa.Text, nullable=False),
        sa.Column("username", sa.Text),
        sa.Column("identity", sa.BigInteger),
    )
    op.create_table(
        "owners",
        sa.Column("id", ID, primary_key=True, autoincrement=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("self_id", sa.BigInteger),
        sa.Column("page_id", sa.BigInteger),
        sa.Column("address", sa.Text, nullable=False),
        sa.Column("row", sa.Integer),
        sa.Column("host", sa.Text),
        sa.Column("listing", sa.Text),
        sa.Column("last_seen", sa.DateTime, nullable=False),
    )
    for column in ("self_id", "page_id", "listing"):
        filled = sa.text(f"{column} IS NOT NULL")
        op.create_index(f"ix_owners_{column}", "owners", [column], sqlite_where=filled, postgresql_where=filled)
    op.create_table(
        "claims",
        sa.Column("owner_id", sa.BigInteger, primary_key=True),
        sa.Column("target_id", sa.BigInteger, primary_key=True),
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("trust", sa.Text, nullable=False),
        sa.Column("fault", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_claims_target_id", "claims", ["target_id"])
    op.create_table("unsettled", sa.Column("owner_id", ID, primary_key=True, autoincrement=False))
    op.create_table(
        "aliases", sa.Column("host", sa.Text, primary_key=True), sa.Column("server", sa.Text, nullable=False)
    )


def _create_corrections() -> None:
    op.create_table(
        "exclusions",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id")),
        sa.Column("host", sa.Text),
        sa.Column("holder_id", sa.BigInteger),
        sa.Column("target_id", sa.BigInteger),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tombstones",
        sa.Column("digest", sa.LargeBinary, primary_key=True),
        sa.Column("personal", sa.Boolean, nullable=False),
    )


def _create_datasets() -> None:
    op.create_table(
        "datasets",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("seed", sa.Integer, nullable=False),
        sa.Column("test_share", sa.Double, nullable=False),
        sa.Column("selection", sa.JSON),
        sa.Column("dropped", sa.JSON, nullable=False),
        sa.Column("pairs", sa.BigInteger, nullable=False),
        sa.Column("identities", sa.BigInteger, nullable=False),
        sa.Column("automatic", sa.Boolean, nullable=False),
        sa.Column("amended", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "dataset_parts",
        sa.Column("dataset", sa.Text, sa.ForeignKey("datasets.name"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("parquet", sa.LargeBinary, nullable=False),
    )
