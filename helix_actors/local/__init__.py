"""Local seats' edges: the model's server, and the transcript that Helix keeps for it."""
