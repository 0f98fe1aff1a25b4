"""How spiders work through their sources: side by side, page by page, and so that a rerun resumes."""
