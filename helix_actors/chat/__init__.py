"""The edge to a chat server. `interface` is all that the actors know of one."""
