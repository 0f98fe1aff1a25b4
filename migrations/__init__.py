"""Alembic revisions, the only code that changes the schema."""
