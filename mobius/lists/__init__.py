"""Between users' tables and the engine: member lists in, results out."""
