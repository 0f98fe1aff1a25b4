"""Applying a model of either recipe."""
