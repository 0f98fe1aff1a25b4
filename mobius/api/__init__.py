"""The jobs that both Python callers and the commands run."""
