"""Features, recipes, evaluation, scoring, matching and retraining."""
