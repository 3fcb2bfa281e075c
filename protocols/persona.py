"""How a seat works in one workspace: its own settings, overlaid with its profile there."""

from collections.abc import Sequence

from attrs import frozen

from protocols.vendor import Tools


@frozen(kw_only=True)
class Persona:
    model: str | None
    tools: Tools
    instructions: str = ""
    """To follow Helix's own."""
    thinking: bool | None = None
    """None leaves it to the provider."""
    mcp_servers: Sequence[str] = ()
