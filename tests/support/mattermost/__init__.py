"""A strict Mattermost stand-in, and a client that drives either it or a real server."""

from .client import Channel, Person, Site, Team
from .events import Events
from .server import StandIn

__all__ = ["Channel", "Events", "Person", "Site", "StandIn", "Team"]
