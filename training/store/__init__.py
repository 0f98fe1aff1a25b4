"""Choosing among the stored models, and looking after them."""
