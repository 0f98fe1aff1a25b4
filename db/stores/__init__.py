"""Reading and writing crawl state and models."""
