"""What a council's actor works with. The rules themselves are in `protocols.council`."""
