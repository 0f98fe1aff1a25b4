"""The SQLAlchemy tables and views."""
