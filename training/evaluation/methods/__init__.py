"""What an evaluation compares: baselines, classifiers of any kind, and scores that were computed elsewhere."""
