"""Helix's own tools for seats, and the server through which programs reach them."""
