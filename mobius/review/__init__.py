"""Answering the open questions of a result in a browser."""
