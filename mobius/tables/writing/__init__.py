"""Writing a table in the format that its file's extension names."""

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet")
