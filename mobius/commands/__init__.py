"""One module per group of commands. Each imports its libraries inside the command, so that help is quick."""
