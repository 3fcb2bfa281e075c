"""The Helix daemon: its actors, and the edges through which they reach the world."""
