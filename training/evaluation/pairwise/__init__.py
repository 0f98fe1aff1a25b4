"""Classifying pairs: the paper's balanced test, and what is left of it when true pairs are rare."""
