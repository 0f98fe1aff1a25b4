"""Describing each name, and comparing two."""
