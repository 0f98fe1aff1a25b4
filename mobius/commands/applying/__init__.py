"""Commands that apply a model to a user's own names."""
