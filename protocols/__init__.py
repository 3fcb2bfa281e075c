"""Helix's rules, as pure functions and frozen data: no I/O, no clock, no actor."""
