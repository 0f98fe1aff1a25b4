"""Lets `python -m mobius` run the command line."""

from mobius import hidden_packages

hidden_packages.check("crawler")

from mobius.cli import main  # noqa: E402

main()
