"""A repository's branches: seeing, merging and pushing them."""

from helix_actors.control.actions.desk import Desk


class Branches(Desk):
    prefix = "workspace."
