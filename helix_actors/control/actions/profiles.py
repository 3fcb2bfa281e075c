"""Listing and checking agent profiles."""

from helix_actors.control.actions.desk import Desk


class Profiles(Desk):
    prefix = "profile."
