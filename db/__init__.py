"""The database: its tables, connections and queries."""
