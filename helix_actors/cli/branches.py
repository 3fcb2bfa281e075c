"""The commands of `helix workspace` that deal with git."""

from helix_actors.cli.common import group

app = group("See, merge and push the seats' branches.")
