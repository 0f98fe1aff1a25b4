"""Which links count, and the identities that they join accounts into."""
