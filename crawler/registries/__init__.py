"""Curated lists of the official accounts of public figures and organisations."""

from crawler.registries.catalog import REGISTRIES, Registry

__all__ = ["REGISTRIES", "Registry"]
