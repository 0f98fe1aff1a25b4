"""Lets `python -m mobius` run the command line."""

from mobius.cli import main

main()
