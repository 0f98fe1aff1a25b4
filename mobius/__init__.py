"""Learn whether a username belongs to the owner of some known usernames."""
