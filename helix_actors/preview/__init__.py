"""Previews: running a work order's app with no network, and bringing browsers to it."""
