"""Curated lists of the official accounts of public figures and organisations."""

from crawler.registries.releases import REGISTRIES, Registry

__all__ = ["REGISTRIES", "Registry"]
