"""One module for each vendor's program."""
