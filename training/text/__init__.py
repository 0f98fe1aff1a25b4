"""Reading usernames into the arrays that kernels take, and finding similar ones."""
