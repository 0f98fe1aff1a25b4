"""Reconciling two member lists: cleaning them, settling what is known, linking the rest, and reporting."""

from mobius.lists.jobs import match_files, match_frames

__all__ = ["match_files", "match_frames"]
