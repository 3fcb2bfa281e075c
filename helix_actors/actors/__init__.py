"""The actors, and the messages between them. `root` builds the tree."""
