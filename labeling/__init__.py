"""From declared values to accounts, identities, splits and pairs."""
