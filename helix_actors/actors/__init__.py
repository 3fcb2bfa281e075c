"""The actors. `root` shows the whole tree."""
