"""Arranging the tree, and setting up projects."""

from helix_actors.control.actions.desk import Desk


class Nodes(Desk):
    prefix = "workspace."
