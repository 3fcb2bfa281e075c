"""`helix backup` and `helix restore`: everything but credentials, in one file."""
