"""A model behind an OpenAI-compatible endpoint. Helix itself keeps the conversation."""
