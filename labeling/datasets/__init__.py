"""From identities to named, frozen sets of labelled pairs."""
