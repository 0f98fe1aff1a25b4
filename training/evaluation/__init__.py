"""Measuring a model, and the baselines beside it, on identities that it has not seen."""
