"""Unattended retraining: fit on today's links, compare with the current model, and promote unless worse."""
