"""Commands that train, compare and store models."""
