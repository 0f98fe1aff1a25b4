"""The three ways in which a page says who its owner is elsewhere: rel="me", an h-card and JSON-LD."""
