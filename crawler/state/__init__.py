"""What a crawl remembers and reports: its progress in the database, and its summary."""
