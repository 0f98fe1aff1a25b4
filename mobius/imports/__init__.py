"""Taking in links from users' tables and from registries."""
