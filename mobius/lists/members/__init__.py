"""Reading a member list: which columns hold what, and which rows are one member."""
