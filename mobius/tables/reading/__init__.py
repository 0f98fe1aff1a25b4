"""Reading a table of any format as text."""
