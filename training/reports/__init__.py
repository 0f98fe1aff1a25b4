"""Results as self-contained pages with plots."""
