"""`helix profile`."""

from helix_actors.cli.common import group

app = group("List and check agent profiles.")
