"""From identities to named, frozen sets of labelled pairs."""

SEPARATOR = "|"  # between the priors of a pair, wherever they are one text
