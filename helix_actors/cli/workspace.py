"""`helix workspace`: the tree, and each project's settings."""

from helix_actors.cli.common import group

app = group("Arrange systems, projects and work orders, and their channels.")
