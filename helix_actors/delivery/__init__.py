"""Carrying a turn to its engine, and settling it, in this life of a conversation or the next."""
