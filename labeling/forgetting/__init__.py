"""Erasing an identity from everything that is stored."""
