"""One spider per source, in a file of its name."""
