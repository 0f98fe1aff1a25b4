"""The whole chain, run on invented people who are served from loopback."""
