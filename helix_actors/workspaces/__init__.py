"""A workspace's files: its directory, or its repository and worktrees."""
