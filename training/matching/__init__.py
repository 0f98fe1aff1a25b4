"""Linking two lists of usernames: shortlist, weigh, let rivals compete, decide."""

from training.matching.linking import link

__all__ = ["link"]
