"""The machines on which workspaces are: the daemon's own, and those reached over SSH."""
