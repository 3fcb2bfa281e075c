"""What a conversation puts its prompts to, and how that is put together."""
