"""What a room makes of each post that it captures."""
