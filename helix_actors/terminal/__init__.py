"""The edge to a vendor's program: its profile, jail, terminal and transcript."""
