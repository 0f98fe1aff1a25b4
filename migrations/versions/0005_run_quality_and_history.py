"""Each run's quality, the history of models, checksums of datasets, held retractions, and inferred links."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

LINKS = """
    SELECT t.identity, t.site, t.handle, t.username, c.target_id AS account, c.owner_id AS owner,
        o.source, o.address, o."row", o.host, c.run_id AS run, o.last_seen,
        CASE WHEN c.trust IN ('declared', 'inferred') AND o.self_id IS NOT NULL AND EXISTS (
            SELECT 1 FROM owners other JOIN claims back ON back.owner_id = other.id
            WHERE other.self_id = c.target_id AND back.target_id = o.self_id
                AND COALESCE(back.fault, '') NOT IN ('retracted', 'excluded')
        ) THEN 'verified' ELSE c.trust END AS trust,
        c.fault
    FROM claims c JOIN targets t ON t.id = c.target_id JOIN owners o ON o.id = c.owner_id
    WHERE t.username IS NOT NULL
"""


def upgrade() -> None:
    op.add_column("runs", sa.Column("quality", sa.JSON))
    op.add_column("runs", sa.Column("accepted", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_index("ix_claims_run_id", "claims", ["run_id"])
    op.add_column("crawl_pages", sa.Column("held", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("crawl_listings", sa.Column("held_since", sa.DateTime))
    _add_checksums()
    _create_history()
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP VIEW links")
        op.execute(f"CREATE VIEW links AS {LINKS}")
    else:  # a user's own views may rest on it
        op.execute(f"CREATE OR REPLACE VIEW links AS {LINKS}")


def downgrade() -> None:
    op.drop_table("model_history")
    op.drop_column("dataset_parts", "sha256")
    op.drop_column("crawl_listings", "held_since")
    op.drop_column("crawl_pages", "held")
    op.drop_index("ix_claims_run_id", "claims")
    op.drop_column("runs", "accepted")
    op.drop_column("runs", "quality")


def _add_checksums() -> None:
    op.add_column("dataset_parts", sa.Column("sha256", sa.Text))
    connection = op.get_bind()
    parts = sa.table("dataset_parts", *map(sa.column, ("dataset", "number", "parquet", "sha256")))
    for dataset, number in connection.execute(sa.select(parts.c.dataset, parts.c.number)).all():
        part = (parts.c.dataset == dataset) & (parts.c.number == number)
        file = connection.execute(sa.select(parts.c.parquet).where(part)).scalar_one()
        connection.execute(sa.update(parts).where(part).values(sha256=hashlib.sha256(file).hexdigest()))


def _create_history() -> None:
    """Of a model that was pruned, only the decision to promote or refuse it is left."""
    history = op.create_table(
        "model_history",
        sa.Column("model_id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("recipe", sa.Text),
        sa.Column("trained_on", sa.JSON(none_as_null=True)),
        sa.Column("test", sa.JSON(none_as_null=True)),
    )
    decided = sa.text("SELECT model_id, decided_at, figures FROM decisions WHERE model_id > 0 ORDER BY id DESC")
    stored = sa.text("SELECT id, created_at, origin, recipe, card FROM models")
    connection = op.get_bind()
    rows = {
        model: (model, time, "retrain", None, None, figures.get("test"))
        for model, time, figures in connection.execute(decided.columns(decided_at=sa.DateTime, figures=sa.JSON))
        if figures
    }
    for *model, card in connection.execute(stored.columns(created_at=sa.DateTime, card=sa.JSON)):
        rows[model[0]] = (*model, card.get("trained_on"), card.get("test"))
    op.bulk_insert(history, [dict(zip(history.c.keys(), row, strict=True)) for row in rows.values()])
