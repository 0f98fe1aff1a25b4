"""What two values show beyond what a model reads in their names: domains, tags, numbers, scripts and namesakes."""
