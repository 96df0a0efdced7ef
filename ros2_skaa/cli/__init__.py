"""The `skaa` command: one module for each subcommand."""
