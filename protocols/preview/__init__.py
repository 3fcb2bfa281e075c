"""Showing a work order's app in a browser: where, to whom, and what may pass between the two."""
