"""Every feature timed beside its peer or limit. Run `python -m benchmarks --help`."""
